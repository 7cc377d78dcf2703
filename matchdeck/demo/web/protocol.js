// How a client loses nothing, as docs/mobile.md describes it. There is no DOM here, so it can be
// copied or ported as it is.
//
// What the person does goes into the Outbox, which is on disk until the server has answered.
// What others do comes through the Inbox, which asks the server what has changed.

const BATCH = 100;

/** Makes `work` run one at a time. Calls that come during a run cause one more run. */
export function serial(work) {
  let running = null;
  let isWanted = false;
  async function run() {
    try {
      while (isWanted) {
        isWanted = false;
        await work();
      }
    } finally {
      running = null;
    }
  }
  return () => {
    isWanted = true;
    return (running ??= Promise.resolve().then(run));
  };
}

export const isMessage = (action) => "text" in action;
const isSwipe = (action) => !isMessage(action) && action.decision !== "undo";

/** One queue for swipes, undos and messages. Each is sent, in order, until it has an answer. */
export class Outbox {
  onChange = () => {};
  onAnswer = (action, answer) => {}; // an outcome, a receipt, or `{error}` with a code
  #lastTime = 0;
  #storedAt = new Map(); // when the server took the swipe on each person

  /** `disk` is like `localStorage`. Each action has its own key, so that tabs can share it. */
  constructor(api, disk, userId) {
    Object.assign(this, { api, disk, prefix: `outbox:${userId}:` });
  }

  /** Oldest first. */
  get pending() {
    return Object.entries(this.disk)
      .filter(([key]) => key.startsWith(this.prefix))
      .map(([, json]) => JSON.parse(json))
      .sort((a, b) => a.client_time - b.client_time);
  }

  /** Those whose cards must be dropped from a reply that was asked for at `time`. */
  swipedSince(time) {
    const stored = [...this.#storedAt].filter(([, at]) => at >= time).map(([id]) => id);
    return new Set([...this.pending.filter(isSwipe).map((swipe) => swipe.target_id), ...stored]);
  }

  swipe({ user_id, name }, decision) {
    this.#add({ target_id: user_id, name, decision });
  }

  /** A like that is still queued must not go, or it could match. It may have gone already. */
  undo(card) {
    this.#remove(this.pending.filter((action) => isSwipe(action) && action.target_id === card.user_id));
    this.#storedAt.delete(card.user_id);
    this.swipe(card, "undo");
  }

  write(matchId, text) {
    this.#add({ match_id: matchId, text });
  }

  /** Call it at launch too, for what the last run left. */
  flush = serial(async () => {
    while (this.pending.length) await this.api.persist(() => this.#sendOldest());
  });

  #add(fields) {
    const latest = Math.max(this.#lastTime, this.pending.at(-1)?.client_time ?? 0);
    this.#lastTime = Math.max(Date.now(), latest + 1);
    const action = { ...fields, id: crypto.randomUUID(), client_time: this.#lastTime };
    this.disk[this.prefix + action.id] = JSON.stringify(action);
    this.onChange();
    this.flush();
  }

  #remove(actions) {
    for (const { id } of actions) delete this.disk[this.prefix + id];
  }

  /** One message, or the swipes up to the next message. */
  async #sendOldest() {
    const oldest = this.pending.slice(0, BATCH);
    if (!oldest.length) return; // another tab has sent them
    const message = oldest.findIndex(isMessage);
    const actions = message < 0 ? oldest : oldest.slice(0, Math.max(1, message));
    const answers = await this.#post(actions).catch((error) => {
      if (error.isTemporary || !error.code) throw error;
      return actions.map(() => ({ error: error.code }));
    });
    this.#remove(actions);
    actions.forEach((action, index) => {
      if (isSwipe(action) && !answers[index].error) this.#storedAt.set(action.target_id, performance.now());
      this.onAnswer(action, answers[index]);
    });
    this.onChange();
  }

  async #post(actions) {
    if (isMessage(actions[0])) {
      const [{ match_id, text, id }] = actions;
      return [await this.api.send("POST", `/matches/${match_id}/messages`, { text, client_msg_id: id })];
    }
    const swipes = actions.map(({ target_id, decision, client_time }) => ({ target_id, decision, client_time }));
    return (await this.api.send("POST", "/swipes/batch", { swipes })).results;
  }
}

/** The messages that we hold of one match: its latest, back to `olderCursor`. */
class Conversation {
  fetchedTo = null; // a `seq`; null until the first page has come
  olderCursor = null;
  isStale = true;
  #messages = new Map(); // not by `seq`: a held message gets a new one when it is released

  get messages() {
    return [...this.#messages.values()].sort((a, b) => a.seq - b.seq);
  }

  /** A rejection changes a held message where it is, so those are read again. */
  get resumeAfter() {
    const held = this.messages.find((message) => message.status === "held");
    return held ? Math.min(held.seq - 1, this.fetchedTo) : this.fetchedTo;
  }

  addPage(messages) {
    for (const message of messages) this.#messages.set(keyOf(message), message);
    this.fetchedTo = Math.max(this.fetchedTo ?? 0, messages.at(-1)?.seq ?? 0);
  }

  /** It does not move `fetchedTo`: a message of theirs may lie before it. */
  addSent(message) {
    if (!this.#messages.has(keyOf(message))) this.#messages.set(keyOf(message), message);
    this.isStale = true;
  }
}

export const keyOf = (message) => `${message.sender_id}:${message.client_msg_id}`;
const activeAt = (match) => Date.parse(match.last_message?.sent_at ?? match.matched_at);

/** Every match, and the conversations that have been opened. `catchUp` alone keeps them true. */
export class Inbox {
  onChange = (newMatches) => {};
  matches = new Map();
  conversations = new Map();
  #since = null;

  constructor(api) {
    this.api = api;
  }

  get isLoaded() {
    return this.#since !== null;
  }

  get latestFirst() {
    return [...this.matches.values()].sort((a, b) => activeAt(b) - activeAt(a));
  }

  /** Call it for every frame, push and return to the app. It is cheap when nothing has changed. */
  catchUp = serial(async () => {
    const newMatches = await this.#readChanges();
    for (const [matchId, conversation] of this.conversations) {
      if (conversation.isStale && this.matches.has(matchId)) {
        await this.#readMessages(matchId, conversation).catch(unlessClosed);
      }
    }
    this.onChange(newMatches);
  });

  /** Keep this conversation up to date from now on. */
  open(matchId) {
    if (!this.conversations.has(matchId)) this.conversations.set(matchId, new Conversation());
    return this.catchUp();
  }

  async readOlder(matchId) {
    const conversation = this.conversations.get(matchId);
    const cursor = conversation.olderCursor;
    const page = await this.api.call("GET", `/matches/${matchId}/messages?${query({ cursor })}`);
    if (conversation.olderCursor !== cursor) return; // it was asked for twice
    conversation.addPage(page.messages);
    conversation.olderCursor = page.next_cursor;
    this.onChange([]);
  }

  /** Call it only while the person can see the conversation. */
  async markRead(matchId) {
    const match = this.matches.get(matchId);
    const { isStale = true, fetchedTo: seq } = this.conversations.get(matchId) ?? {};
    if (isStale || !(match?.unread || match?.is_new)) return;
    Object.assign(match, { unread: 0, is_new: false });
    await this.api.call("POST", `/matches/${matchId}/read`, { seq }).catch(unlessClosed);
    await this.catchUp();
  }

  /** Nothing is applied until the last page has come, so a failure leaves the inbox as it was. */
  async #readChanges() {
    const pages = await allPages(this.api, "/matches", { since: this.#since });
    const changed = pages.flatMap((page) => page.matches);
    const newMatches = changed.filter((match) => this.isLoaded && !this.matches.has(match.match_id));
    if (pages[0].resync) {
      this.matches.clear();
      for (const matchId of this.conversations.keys()) this.conversations.set(matchId, new Conversation());
    }
    for (const match of changed) {
      this.matches.set(match.match_id, match);
      const conversation = this.conversations.get(match.match_id);
      if (conversation) conversation.isStale = true;
    }
    for (const matchId of pages.flatMap((page) => page.closed)) {
      this.matches.delete(matchId);
      this.conversations.delete(matchId);
    }
    this.#since = pages.at(-1).since;
    return newMatches.filter((match) => this.matches.has(match.match_id));
  }

  async #readMessages(matchId, conversation) {
    const path = `/matches/${matchId}/messages`;
    if (conversation.fetchedTo === null) {
      const latest = await this.api.call("GET", path);
      conversation.addPage(latest.messages);
      conversation.olderCursor = latest.next_cursor;
    } else {
      const pages = await allPages(this.api, path, { after: conversation.resumeAfter });
      conversation.addPage(pages.flatMap((page) => page.messages));
    }
    conversation.isStale = false;
  }
}

/** Follow `next_cursor` to the end. */
export async function allPages(api, path, start = {}) {
  const pages = [];
  let cursor = null;
  do {
    pages.push(await api.call("GET", `${path}?${query({ ...start, cursor, limit: 200 })}`));
  } while ((cursor = pages.at(-1).next_cursor));
  return pages;
}

/** The next catch-up removes a match that has closed. */
function unlessClosed(error) {
  if (error.code !== "not_found") throw error;
}

export const query = (values) => new URLSearchParams(Object.entries(values).filter(([, value]) => value !== null));
