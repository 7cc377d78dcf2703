// The stack of cards: prefetching, dragging, deciding and undoing.

import { $, element, poster } from "./dom.js";

const PREFETCH_BELOW = 5;
const CARDS_DRAWN = 3;
const DRAG_TO_DECIDE = 110; // px
const KEYS = { ArrowLeft: "pass", ArrowRight: "like", ArrowUp: "super" };
const EXITS = { pass: [-700, 40], like: [700, 40], super: [0, -900] };
const ALL_SEEN = "That’s everyone nearby, for now.";
const ADVICE = {
  paused: "Your profile is paused.",
  widen_distance: `${ALL_SEEN} There are more people farther away.`,
  widen_preferences: `${ALL_SEEN} Wider preferences would find more.`,
};

export class Deck {
  #cards = []; // the first is on top
  #swiped = new Set(); // a fetch that crosses a swipe on the wire can still return its card
  #last = null;
  #fetching = false;

  constructor(api, onSwiped) {
    Object.assign(this, { api, onSwiped });
    for (const button of document.querySelectorAll("#actions [data-decision]")) {
      button.onclick = () => this.#decideTop(button.dataset.decision);
    }
    $("#undo").onclick = () => this.#undo();
    addEventListener("keydown", ({ key, altKey, metaKey }) => {
      if (altKey || metaKey || !$("#deck").checkVisibility() || $("dialog[open]")) return;
      if (key in KEYS) this.#decideTop(KEYS[key]);
      if (key === "ArrowDown") this.#undo();
    });
  }

  async refill() {
    if (this.#fetching || this.#cards.length >= PREFETCH_BELOW) return;
    this.#fetching = true;
    try {
      const held = this.#cards.map((card) => card.user_id);
      const { cards, empty_reason } = await this.api.call("GET", `/deck?exclude=${held.join()}`);
      const known = new Set([...this.#cards.map((card) => card.user_id), ...this.#swiped]);
      this.#cards.push(...cards.filter((card) => !known.has(card.user_id)));
      $("#deck-note").textContent = empty_reason ? (ADVICE[empty_reason] ?? ALL_SEEN) : "";
      this.#draw();
    } finally {
      this.#fetching = false;
    }
  }

  /** The card leaves at once, and comes back if the server does not take the swipe. */
  async decide(card, decision) {
    const [x, y] = EXITS[decision];
    const node = this.#cards.find((held) => held.user_id === card.user_id)?.node;
    this.#cards = this.#cards.filter((held) => held.user_id !== card.user_id);
    this.#swiped.add(card.user_id);
    if (node) {
      node.classList.add("leaving");
      place(node, x, y);
      setTimeout(() => node.remove(), 400);
    }
    this.#draw();
    try {
      const swipe = { target_id: card.user_id, decision, client_time: this.api.now() };
      const outcome = await this.api.call("POST", "/swipes", swipe);
      this.#last = outcome.matched ? null : card;
      this.onSwiped(card, outcome);
    } catch (error) {
      this.#putBack(card);
      throw error;
    }
    this.#draw();
    await this.refill();
  }

  #decideTop(decision) {
    if (this.#cards.length) this.decide(this.#cards[0], decision);
  }

  async #undo() {
    const card = this.#last;
    if (!card) return;
    this.#last = null;
    await this.api.call("DELETE", `/swipes/${card.user_id}?client_time=${this.api.now()}`);
    this.#putBack(card);
    this.onSwiped(card, { matched: false });
  }

  #putBack(card) {
    this.#swiped.delete(card.user_id);
    this.#cards.unshift({ ...card, node: null });
    this.#draw();
  }

  #draw() {
    this.#cards.slice(0, CARDS_DRAWN + 1).forEach((card, depth) => {
      card.node ??= $("#stack").appendChild(this.#face(card));
      card.node.dataset.depth = depth;
      card.node.inert = depth > 0;
    });
    $("#undo").disabled = !this.#last;
  }

  #face(card) {
    const node = poster(
      "article.card", {}, card,
      element("p.distance", {}, `${card.distance_km} km away`),
      card.bio && element("p.bio", {}, card.bio),
      element("div.chips", {}, ...card.common_interests.map((name) => element("span", {}, name))),
    );
    node.dataset.id = card.user_id;
    node.append(element("b.stamp.yes", { ariaHidden: true }, "Like"));
    node.append(element("b.stamp.no", { ariaHidden: true }, "Pass"));
    node.onpointerdown = (start) => this.#drag(card, start);
    return node;
  }

  #drag(card, start) {
    const { node } = card;
    const offset = (event) => [event.clientX - start.clientX, event.clientY - start.clientY];
    node.setPointerCapture(start.pointerId);
    node.classList.add("held");
    node.onpointermove = (event) => place(node, ...offset(event));
    node.onpointerup = node.onpointercancel = (event) => {
      node.onpointermove = node.onpointerup = node.onpointercancel = null;
      node.classList.remove("held");
      const [x, y] = event.type === "pointerup" ? offset(event) : [0, 0];
      if (Math.abs(x) > DRAG_TO_DECIDE) this.decide(card, x > 0 ? "like" : "pass");
      else if (y < -1.5 * DRAG_TO_DECIDE) this.decide(card, "super");
      else place(node, 0, 0);
    };
  }
}

function place(node, x, y) {
  node.style.translate = `${x}px ${y}px`;
  node.style.rotate = `${x / 22}deg`;
  node.style.setProperty("--lean", x / DRAG_TO_DECIDE);
}
