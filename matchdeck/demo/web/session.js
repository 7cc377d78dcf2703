// One signed-in person: which screen they are on, and which screen hears of what.

import { Chat } from "./chat.js";
import { Deck } from "./deck.js";
import { Likes } from "./likes.js";
import { celebrate, drawMatches } from "./matches.js";
import { $, make, named, portrait, toast, written } from "./parts.js";
import { Profile } from "./profile.js";
import { Inbox, isMessage, query, serial } from "./protocol.js";

const VIEWS = ["deck", "likes", "matches", "profile"];
const LOOK_EVERY_MS = 10_000; // a like or a newcomer sends no event

export class Session {
  view = null;
  plan = null; // the reply of /entitlements

  constructor(api, outbox, me) {
    Object.assign(this, { api, outbox, me, inbox: new Inbox(api) });
    this.deck = new Deck(this);
    this.likes = new Likes(this);
    this.chat = new Chat(this);
    this.profile = new Profile(this);
  }

  start() {
    const { api, outbox, inbox } = this;
    outbox.onChange = () => {
      api.onStateChange();
      this.chat.draw();
    };
    outbox.onAnswer = (action, answer) => this.#answered(action, answer);
    inbox.onChange = (newMatches) => this.#caughtUp(newMatches);
    for (const tab of $("#tabs").children) tab.onclick = () => this.go({ view: tab.dataset.view });
    addEventListener("popstate", () => this.#followAddress());
    document.addEventListener("visibilitychange", () => this.#look());
    setInterval(() => this.#look(), LOOK_EVERY_MS);

    $("#app").hidden = false;
    this.setProfile(this.me);
    this.#followAddress();
    this.#look();
    outbox.flush();
    api.listen((frame) => this.#hear(frame)).then(inbox.catchUp); // its refusal says why
  }

  setProfile(me) {
    this.me = me;
    document.title = `${me.name} · Matchdeck`;
    $("#me").replaceChildren(make("span", written(me.name)), portrait(me));
  }

  /** Go to `{view}` or to `{match}`. The address holds the place, so Back and a reload work. */
  go(place) {
    const search = `?${query({ as: this.me.user_id, ...place })}`;
    if (search !== location.search) history.pushState(null, "", search);
    this.#followAddress();
  }

  /** Take someone off every screen. */
  forget(userId) {
    this.deck.drop(userId);
    this.likes.drop(userId);
    this.inbox.catchUp();
  }

  #followAddress() {
    const address = new URLSearchParams(location.search);
    const matchId = address.get("match");
    this.view = matchId ? "chat" : (VIEWS.find((view) => view === address.get("view")) ?? "deck");
    $("#app").dataset.view = this.view;
    for (const tab of $("#tabs").children) tab.ariaCurrent = tab.dataset.view === (matchId ? "matches" : this.view);
    this.chat.open(matchId);
    drawMatches(this);
    if (this.view === "likes") this.likes.refresh();
    if (this.view === "profile") this.profile.open();
  }

  #look() {
    if (document.hidden || this.api.lockout) return;
    this.outbox.flush(); // a tab that has closed may have left something
    this.inbox.catchUp();
    this.deck.refill();
  }

  /** A frame only says that there is news. What the news is, the inbox finds out. */
  #hear({ type, match_id }) {
    if (type === "typing") return this.chat.showTyping(match_id);
    if (type === "super_like") toast("Someone sent you a super like.");
    if (type === "message_rejected") toast("A moderator rejected one of your messages.");
    this.inbox.catchUp();
  }

  #answered(action, answer) {
    if (isMessage(action)) this.chat.answered(action, answer);
    else this.deck.answered(action, answer);
    if (isMessage(action) || answer.matched) this.inbox.catchUp();
    else this.#recount();
  }

  #caughtUp(newMatches) {
    this.chat.draw();
    drawMatches(this);
    for (const match of newMatches) {
      const isSwiping = ["deck", "likes"].includes(this.view) && !$("dialog[open]");
      if (isSwiping && this.deck.hasLiked(match.user.user_id)) celebrate(this, match);
      else toast(`You matched with ${named(match.user)}.`);
      this.deck.drop(match.user.user_id);
    }
    this.#recount();
  }

  #recount = serial(async () => {
    const [badges, plan] = await Promise.all([this.api.call("GET", "/badges"), this.api.call("GET", "/entitlements")]);
    this.plan = plan;
    $("#like-count").textContent = badges.likes || "";
    $("#unread-count").textContent = badges.unread_messages + badges.new_matches || "";
    this.deck.draw();
    this.profile.drawPlan();
    if (this.view === "likes") this.likes.refresh();
  });
}
