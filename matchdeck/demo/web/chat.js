// The open conversation: what the inbox holds of it, and then what waits in the outbox.

import { UNDELIVERED } from "./matches.js";
import { $, drawList, make, moment, named, passage, portrait, toast, written } from "./parts.js";
import { showPerson } from "./person.js";
import { keyOf } from "./protocol.js";

const TYPING_SHOWN_MS = 3000;
const TYPING_SENT_EVERY_MS = 1000;
const SHORT_TIME = { day: "numeric", month: "short", hour: "numeric", minute: "2-digit" };
const REFUSALS = {
  message_rejected: "That message breaks the rules, so it was not sent.",
  not_found: "That conversation has ended, so your message was not sent.",
};

export class Chat {
  matchId = null;
  #input = $("#composer").elements.text;
  #lastSeq; // a new message of theirs ends "typing"
  #typingTimer;
  #typedAt = -Infinity;

  constructor(session) {
    this.session = session;
    this.#input.oninput = () => this.#typed();
    $("#composer").onsubmit = (event) => {
      event.preventDefault();
      this.#send();
    };
    $("#older").onclick = () => session.inbox.readOlder(this.matchId);
    $("#about-partner").onclick = () => showPerson(session, this.#match.user, this.matchId);
  }

  get #match() {
    return this.session.inbox.matches.get(this.matchId);
  }

  /** Null closes it. */
  open(matchId) {
    if (matchId === this.matchId) return;
    this.matchId = matchId;
    if (!matchId) return;
    $("#typing").textContent = "";
    $("#messages").scrollTop = 0;
    drawList($("#partner"), []);
    this.#input.value = localStorage[this.#draftKey(matchId)] ?? "";
    this.#input.focus();
    this.session.inbox.open(matchId);
    this.draw();
  }

  /** A conversation that has ended stays on screen, so that the keys do not fall on the deck. */
  draw() {
    if (!this.matchId) return;
    const { inbox, me } = this.session;
    const match = this.#match;
    const hasEnded = inbox.isLoaded && !match;
    $("#ended").hidden = !hasEnded;
    this.#input.readOnly = $("#composer button").disabled = hasEnded;
    $("#about-partner").hidden = $("#other-side").hidden = !match;
    if (match) {
      drawList($("#partner"), [match.user], (user) => make("div", portrait(user), make("h2", written(user.name))));
      $("#other-side").textContent = `Reply as ${named(match.user)} ↗`;
      $("#other-side").href = `/?${new URLSearchParams({ as: match.user.user_id, match: match.match_id })}`;
    }
    const conversation = inbox.conversations.get(this.matchId);
    const messages = conversation?.messages ?? [];
    $("#older").hidden = !conversation?.olderCursor;
    $("#opening").replaceChildren(...(match && $("#older").hidden ? ["You matched on ", moment(match.matched_at)] : []));
    drawList($("#bubbles"), hasEnded ? [] : [...messages, ...this.#unsent(messages)], (each) => this.#bubble(each));
    const last = messages.findLast((message) => message.status === "delivered");
    $("#chat-state").textContent = last?.sender_id === me.user_id && match?.their_read_seq >= last.seq ? "Seen" : "";
    if (last?.sender_id !== me.user_id && last?.seq !== this.#lastSeq) $("#typing").textContent = "";
    this.#lastSeq = last?.seq;
    if (!document.hidden) inbox.markRead(this.matchId);
  }

  showTyping(matchId) {
    if (matchId !== this.matchId || !this.#match) return;
    $("#typing").textContent = `${named(this.#match.user)} is typing…`;
    clearTimeout(this.#typingTimer);
    this.#typingTimer = setTimeout(() => ($("#typing").textContent = ""), TYPING_SHOWN_MS);
  }

  /** A message that is refused goes back into the draft. */
  answered(action, answer) {
    const { match_id, text } = action;
    if (!answer.error) return this.session.inbox.conversations.get(match_id)?.addSent(this.#asMessage(action, answer));
    toast(REFUSALS[answer.error] ?? "That message could not be sent.");
    this.#setDraft(match_id, [text, localStorage[this.#draftKey(match_id)]].filter(Boolean).join(" "));
  }

  /** One whose reply was lost is still queued, though the inbox may have it already. */
  #unsent(messages) {
    const stored = new Set(messages.map(keyOf));
    return this.session.outbox.pending
      .filter((action) => action.match_id === this.matchId)
      .map((action) => this.#asMessage(action, { status: "sending", sent_at: new Date(action.client_time).toJSON() }))
      .filter((message) => !stored.has(keyOf(message)));
  }

  #asMessage({ id, text }, receipt) {
    return { ...receipt, sender_id: this.session.me.user_id, text, client_msg_id: id };
  }

  #bubble({ sender_id, text, status, sent_at }) {
    const side = sender_id === this.session.me.user_id ? "mine" : "theirs";
    const state = UNDELIVERED[status];
    const note = make("small", state && `${state} · `, moment(sent_at, SHORT_TIME));
    return make(`div.message.${side}.${status}`, make(`div.bubble.${side}`, passage(text)), note);
  }

  #typed() {
    this.#setDraft(this.matchId, this.#input.value);
    if (performance.now() - this.#typedAt < TYPING_SENT_EVERY_MS || !this.#match) return;
    this.#typedAt = performance.now();
    this.session.api.sendFrame({ type: "typing", match_id: this.matchId });
  }

  #send() {
    if (!this.#input.value.trim() || !this.#match) return;
    this.session.outbox.write(this.matchId, this.#input.value);
    this.#setDraft(this.matchId, "");
    $("#messages").scrollTop = 0; // the end, since it scrolls from the bottom
  }

  #setDraft(matchId, text) {
    if (text) localStorage[this.#draftKey(matchId)] = text;
    else delete localStorage[this.#draftKey(matchId)];
    if (matchId === this.matchId && this.#input.value !== text) this.#input.value = text;
  }

  #draftKey(matchId) {
    return `draft:${this.session.me.user_id}:${matchId}`;
  }
}
