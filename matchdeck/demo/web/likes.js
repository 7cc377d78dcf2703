// The people who like you and await your answer.

import { corners } from "./card.js";
import { isFirstClick } from "./deck.js";
import { $, count, drawList, icon, make, poster } from "./parts.js";
import { showPerson } from "./person.js";
import { query, serial } from "./protocol.js";

const PAGE = 24;

export class Likes {
  #cards = [];
  #wanted = PAGE;

  constructor(session) {
    this.session = session;
    $("#more-likes").onclick = () => {
      this.#wanted += PAGE;
      this.refresh();
    };
  }

  refresh = serial(async () => {
    const { api, outbox } = this.session;
    const askedAt = performance.now();
    const cards = [];
    let page = { next_cursor: null };
    do {
      const limit = Math.min(200, this.#wanted - cards.length);
      page = await api.call("GET", `/likes?${query({ limit, cursor: page.next_cursor })}`);
      cards.push(...page.cards);
    } while (page.next_cursor && cards.length < this.#wanted);
    const answered = outbox.swipedSince(askedAt);
    this.#cards = cards.filter((card) => !answered.has(card.user_id));
    $("#more-likes").hidden = !page.next_cursor;
    $("#likes-note").textContent = this.#note(page.total);
    this.#draw();
  });

  drop(userId) {
    this.#cards = this.#cards.filter((card) => card.user_id !== userId);
    this.#draw();
  }

  #note(total) {
    const { plan, me } = this.session;
    if (!total) return "You have answered everyone.";
    if (me.paused) return `You have ${count(total, "like")}. They are hidden while your profile is paused.`;
    return plan?.see_likes === false ? `You have ${count(total, "like")}. Your plan does not show from whom.` : "";
  }

  #draw() {
    drawList($("#liker-list"), this.#cards, (card) => {
      const answers = make("div.answers", this.#answer(card, "pass", "cross"), this.#answer(card, "like", "heart"));
      const node = poster("article", card, answers);
      node.append(corners(card, () => showPerson(this.session, card)));
      return node;
    });
  }

  #answer(card, decision, picture) {
    const onclick = (event) => isFirstClick(event) && this.session.deck.decide(card, decision);
    const button = make("button.round.small", { ariaLabel: `${decision} ${card.name}`, onclick }, icon(picture));
    button.dataset.decision = decision;
    return button;
  }
}
