// One signed-in person: their views, their lists, and the events that change them.

import { Chat } from "./chat.js";
import { Deck } from "./deck.js";
import { $, element, portrait, poster, toast } from "./dom.js";

export class Session {
  #matches = [];
  #reads = 0;

  constructor(api, me) {
    Object.assign(this, { api, me });
    this.chat = new Chat(api, me);
    this.deck = new Deck(api, (card, outcome) => this.#swiped(card, outcome));
  }

  async start(matchId) {
    document.title = `${this.me.name} · Matchdeck`;
    $("#me").append(element("span", {}, this.me.name), portrait(this.me));
    for (const tab of $("#tabs").children) tab.onclick = () => this.#show(tab.dataset.view);
    $("#app").hidden = false;
    this.#show("deck");
    this.api.listen((frame) => this.#hear(frame));
    await Promise.all([this.deck.refill(), this.#loadLikes(), this.#loadMatches()]);
    if (matchId) await this.#openChat(matchId);
  }

  #show(view) {
    $("#app").dataset.view = view;
    if (view !== "chat") this.chat.match = null;
    const current = view === "chat" ? "matches" : view;
    for (const tab of $("#tabs").children) tab.ariaCurrent = tab.dataset.view === current;
    this.#drawMatches();
  }

  async #hear({ type, match_id }) {
    if (type === "typing") {
      if (match_id === this.chat.match?.match_id) this.chat.showTyping();
      return;
    }
    await this.#loadMatches();
    const match = this.#matches.find((known) => known.match_id === match_id);
    if (type === "match" && match && !$("dialog[open]")) toast(`You matched with ${match.user.name}.`);
  }

  async #loadMatches() {
    const read = ++this.#reads;
    const { matches } = await this.api.call("GET", "/matches");
    if (read !== this.#reads) return; // overtaken by a later read
    this.#matches = matches;
    this.#drawMatches();
    if (!this.chat.match) return;
    const open = matches.find((match) => match.match_id === this.chat.match.match_id);
    if (open) await this.chat.refresh(open);
    else this.#show("deck");
  }

  #drawMatches() {
    const rows = this.#matches.map(({ match_id, user, last_message, unread }) =>
      element(
        "button.match",
        { onclick: () => this.#openChat(match_id), ariaCurrent: match_id === this.chat.match?.match_id },
        portrait(user),
        element("div", {}, element("strong", {}, user.name), element("p", {}, last_message?.text ?? "Say hello")),
        element("b.badge", {}, unread && String(unread)),
      ),
    );
    const hint = element("p.note", {}, "None yet. Try someone who already likes you.");
    $("#match-list").replaceChildren(...(rows.length ? rows : [hint]));
    $("#unread-count").textContent = this.#matches.filter((match) => match.unread).length || "";
  }

  async #openChat(matchId) {
    const match = await this.api.call("GET", `/matches/${encodeURIComponent(matchId)}`);
    this.chat.match = match;
    this.#show("chat");
    await this.chat.open(match);
  }

  async #loadLikes() {
    const { cards, total } = await this.api.call("GET", "/likes");
    const answer = (card, decision, icon) => {
      const button = element("button.round.small", { ariaLabel: `${decision} ${card.name}` }, element(`i.icon.${icon}`));
      button.dataset.decision = decision;
      button.onclick = () => this.deck.decide(card, decision);
      return button;
    };
    const posters = cards.map((card) =>
      poster("article", {}, card, element("div.answers", {}, answer(card, "pass", "cross"), answer(card, "like", "heart"))),
    );
    $("#liker-list").replaceChildren(...(total ? posters : [element("p.note", {}, "You have answered everyone.")]));
    $("#like-count").textContent = total || "";
  }

  #swiped(card, { matched, match_id }) {
    this.#loadLikes();
    if (!matched) return;
    const dialog = $("#celebration");
    $("#couple").replaceChildren(portrait(this.me), portrait(card));
    $("#couple-line").textContent = `You and ${card.name} like each other.`;
    dialog.returnValue = "";
    dialog.onclose = () => dialog.returnValue && this.#openChat(match_id);
    dialog.showModal();
  }
}
