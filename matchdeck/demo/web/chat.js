// The open conversation. Frames only say that there is news: the truth is read from the API.

import { $, element, portrait } from "./dom.js";

const TYPING_MS = 3000;

export class Chat {
  match = null;
  #draftId = crypto.randomUUID(); // kept until the send succeeds, so a retry is stored once
  #typingTimer;
  #reads = 0;

  constructor(api, me) {
    Object.assign(this, { api, me });
    $("#composer").onsubmit = (event) => (event.preventDefault(), this.#send(event.target.text));
    $("#composer").oninput = () => api.send({ type: "typing", match_id: this.match.match_id });
    $("#unmatch").onclick = () => {
      if (confirm(`Unmatch ${this.match.user.name} for good?`)) this.#call("POST", "/unmatch");
    };
  }

  open(match) {
    const { user } = (this.match = match);
    $("#partner").replaceChildren(portrait(user), element("h2", {}, user.name));
    $("#other-side").textContent = `Reply as ${user.name} ↗`;
    $("#other-side").href = `/?as=${user.user_id}&match=${match.match_id}`;
    $("#messages").replaceChildren();
    $("#composer").reset();
    $("#composer").text.focus();
    return this.refresh(match);
  }

  async refresh(match) {
    this.match = match;
    const read = ++this.#reads;
    const { messages } = await this.#call("GET", "/messages");
    if (read !== this.#reads || !this.match) return; // overtaken by a later read
    const opening = element("p.note", {}, `You matched on ${day(match.matched_at)}.`);
    $("#messages").replaceChildren(opening, ...messages.map((message) => this.#bubble(message)));
    $("#messages").scrollTop = $("#messages").scrollHeight;
    const last = messages.at(-1);
    const seen = last?.sender_id === this.me.user_id && match.their_read_seq >= last.seq;
    $("#chat-state").textContent = seen ? "Seen" : "";
    if (last && match.unread) await this.#call("POST", "/read", { seq: last.seq });
  }

  showTyping() {
    $("#chat-state").textContent = `${this.match.user.name} is typing…`;
    clearTimeout(this.#typingTimer);
    this.#typingTimer = setTimeout(() => ($("#chat-state").textContent = ""), TYPING_MS);
  }

  async #send(input) {
    const text = input.value;
    await this.#call("POST", "/messages", { text, client_msg_id: this.#draftId });
    this.#draftId = crypto.randomUUID();
    input.value = input.value.replace(text, "");
    await this.refresh(this.match);
  }

  #bubble({ sender_id, text, status }) {
    const side = sender_id === this.me.user_id ? "mine" : "theirs";
    return element(`p.bubble.${side}`, {}, text, status !== "delivered" && element("small", {}, status));
  }

  #call(method, path, body) {
    return this.api.call(method, `/matches/${this.match.match_id}${path}`, body);
  }
}

const day = (time) => new Date(time).toLocaleDateString("en-GB", { day: "numeric", month: "long" });
