// The cards in hand: fetching ahead, deciding, undoing, and telling what the server made of it.

import { face, flyAway } from "./card.js";
import { $, count, named, toast } from "./parts.js";
import { showPerson } from "./person.js";
import { serial } from "./protocol.js";

const PREFETCH_BELOW = 10;
const MOST_EXCLUDED = 200;
const CARDS_DRAWN = 4;
const KEYS = { ArrowLeft: "pass", ArrowRight: "like", ArrowUp: "super", ArrowDown: "undo" };
const ALLOWANCES = { like: "likes_left", super: "supers_left" };
const DID = { pass: "passed on", like: "liked", super: "super liked" };
const NO_UNDO = "Your plan has no undo.";
const ALL_SEEN = "That’s everyone nearby, for now. Newcomers will appear here.";
const ADVICE = {
  paused: "Your profile is paused, so you get no cards.",
  all_held: "Looking for more people…",
  widen_distance: "That’s everyone in range. There are more people farther away.",
  widen_preferences: "That’s everyone who fits. Wider ages or fewer filters would find more.",
  nobody_nearby: "Nobody nearby suits you yet. Newcomers will appear here.",
};

export class Deck {
  #cards = []; // the first is on top
  #nodes = new Map(); // by user id
  #decided = []; // `{card, decision}`, for undo; the last is the latest
  #emptyReason = "all_held";
  #restartedAt = 0;

  constructor(session) {
    this.session = session;
    for (const button of $("#actions").children) {
      button.onclick = (event) => isFirstClick(event) && this.#act(button.dataset.decision);
    }
    $("#deck-advice").onclick = () => session.go({ view: "profile" });
    addEventListener("keydown", (event) => {
      if (event.repeat && event.key === "Enter") event.preventDefault(); // or it clicks on and on
      if (event.repeat || event.altKey || event.ctrlKey || event.metaKey || !(event.key in KEYS)) return;
      if ($("#deck").checkVisibility() && !$("dialog[open]")) this.#act(KEYS[event.key]);
    });
  }

  refill = serial(async () => {
    if (this.#cards.length >= PREFETCH_BELOW) return;
    const { api, outbox } = this.session;
    const askedAt = performance.now();
    const known = () => new Set([...this.#cards.map((card) => card.user_id), ...outbox.swipedSince(askedAt)]);
    const exclude = [...known()].slice(0, MOST_EXCLUDED).join();
    const { cards, empty_reason } = await api.call("GET", `/deck?exclude=${exclude}`);
    if (askedAt < this.#restartedAt) return;
    const unwanted = known();
    this.#cards.push(...cards.filter((card) => !unwanted.has(card.user_id)));
    this.#emptyReason = empty_reason ?? "all_held";
    this.draw();
  });

  /** After a change of preferences, the cards in hand may no longer suit. */
  restart() {
    this.#restartedAt = performance.now();
    this.#cards = [];
    this.#emptyReason = "all_held";
    this.draw();
    this.refill();
  }

  decide(card, decision) {
    const { outbox, plan, likes } = this.session;
    if (plan?.[ALLOWANCES[decision]] === 0) return toast(this.#spent(decision));
    outbox.swipe(card, decision);
    const node = this.#nodes.get(card.user_id);
    if (this.#nodes.delete(card.user_id)) flyAway(node, decision);
    this.drop(card.user_id);
    likes.drop(card.user_id);
    this.#decided.push({ card, decision });
    this.draw();
  }

  /** Take a person out of the hand, and out of the reach of undo. */
  drop(userId) {
    this.#cards = this.#cards.filter((card) => card.user_id !== userId);
    this.#decided = this.#decided.filter(({ card }) => card.user_id !== userId);
    this.draw();
    this.refill();
  }

  hasLiked(userId) {
    return this.#decided.some(({ card, decision }) => card.user_id === userId && decision !== "pass");
  }

  answered(swipe, { error, decision: standing }) {
    const { target_id, decision } = swipe;
    if (error === "quota_spent") {
      const refused = this.#decided.find(({ card }) => card.user_id === target_id);
      if (refused) this.#putBack(refused.card);
      toast(this.#spent(decision));
    } else if (error) {
      this.session.forget(target_id);
      const reasons = {
        not_found: `${named(swipe)} is no longer available.`,
        already_matched: `Too late to undo: you have matched with ${named(swipe)}.`,
        plan_required: NO_UNDO,
      };
      toast(reasons[error] ?? `Your answer to ${named(swipe)} was not accepted.`);
    } else if (decision in DID && standing in DID && standing !== decision) {
      toast(`You had already ${DID[standing]} ${named(swipe)}, and that stands.`);
    }
    this.refill();
  }

  draw() {
    const shown = this.#cards.slice(0, CARDS_DRAWN);
    for (const [userId, node] of this.#nodes) {
      if (shown.some((card) => card.user_id === userId)) continue;
      node.remove();
      this.#nodes.delete(userId);
    }
    shown.forEach((card, depth) => {
      const node = this.#nodes.get(card.user_id) ?? this.#add(card);
      node.dataset.depth = depth;
      node.inert = depth > 0;
    });
    for (const button of $("#actions").children) {
      button.disabled = !(button.dataset.decision === "undo" ? this.#decided : shown).length;
    }
    $("#deck-empty").hidden = shown.length > 0;
    $("#deck-note").textContent = ADVICE[this.#emptyReason] ?? ALL_SEEN;
    $("#deck-advice").hidden = this.#emptyReason === "all_held";
    const { plan } = this.session;
    $("#allowance").textContent = plan ? allowance(plan) : "";
  }

  #add(card) {
    const node = face(card, {
      onDecide: (decision) => this.decide(card, decision),
      onOpen: () => showPerson(this.session, card),
    });
    this.#nodes.set(card.user_id, node);
    return $("#stack").appendChild(node);
  }

  #act(decision) {
    if (decision === "undo") this.#undo();
    else if (this.#cards.length) this.decide(this.#cards[0], decision);
  }

  #undo() {
    if (!this.#decided.length) return;
    if (this.session.plan?.undo === false) return toast(NO_UNDO);
    const { card } = this.#decided.at(-1);
    this.session.outbox.undo(card);
    this.#putBack(card);
  }

  #putBack(card) {
    this.drop(card.user_id);
    this.#cards.unshift(card);
    this.draw();
  }

  #spent(decision) {
    const resetsAt = this.session.plan?.resets_at;
    const when = resetsAt ? `at ${new Date(resetsAt).toLocaleTimeString([], { timeStyle: "short" })}` : "tomorrow";
    return `You have used today’s ${decision === "super" ? "super likes" : "likes"}. More come ${when}.`;
  }
}

/** The second click of a double-click would fall on someone who has not been seen. */
export const isFirstClick = (event) => event.detail <= 1;

export const allowance = (plan) => `${count(plan.likes_left, "like")} and ${count(plan.supers_left, "super like")} left today`;
