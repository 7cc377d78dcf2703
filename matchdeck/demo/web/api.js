// The way to the server: requests that are tried until they are answered, and the socket.

const LATE_MS = 3000; // by then the person should be told that we are waiting
const TIMEOUT_MS = 8000;
const LONGEST_PAUSE_MS = 5000;
const LOCKED_OUT = ["banned", "suspended", "no_profile"];
const CLOSED = { badToken: 4401, forGood: [4403, 4404] };

/** A refusal from the server or, with status 0, the lack of an answer. */
export class Problem extends Error {
  constructor({ status, code, detail }, retryAfter = 0) {
    super(detail);
    Object.assign(this, { status, code, retryAfter });
  }

  get isTemporary() {
    return [0, 401, 429].includes(this.status) || this.status >= 500;
  }
}

/** One try. It gives the reply's JSON, or throws a Problem. */
export async function request(method, url, body, headers = {}) {
  let response, reply;
  try {
    response = await fetch(url, {
      method,
      headers: body ? { ...headers, "Content-Type": "application/json" } : headers,
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    reply = response.status === 204 ? null : await response.json();
  } catch {
    throw new Problem({ status: 0, code: "no_reply", detail: "The server did not answer. Try again." });
  }
  if (response.ok) return reply;
  throw new Problem({ ...reply, status: response.status }, Number(response.headers.get("Retry-After")));
}

/** It grows, and is random, so that all phones do not come back at one moment. */
function pause(failures, atLeastSeconds = 0) {
  const longest = Math.min(LONGEST_PAUSE_MS, 500 * 2 ** failures);
  const ms = 1000 * atLeastSeconds + longest * (0.5 + Math.random() / 2);
  return new Promise((resolve) => setTimeout(resolve, ms));
}

export class Api {
  lockout = null; // the Problem that says why this account cannot be used
  onStateChange = () => {};
  #token = null;
  #overdue = new Set();
  #socket = null;

  /** `newToken` resolves to a token from your identity provider. */
  constructor(origin, newToken) {
    Object.assign(this, { base: `${origin}/api/v1`, newToken });
  }

  /** Whether something has failed and is being tried again, or is taking long. */
  get isWaiting() {
    return this.#overdue.size > 0;
  }

  /** One try. */
  async send(method, path, body) {
    this.#token ??= await this.newToken();
    try {
      return await request(method, this.base + path, body, { Authorization: `Bearer ${this.#token}` });
    } catch (problem) {
      if (problem.status === 401) this.#token = null;
      if (LOCKED_OUT.includes(problem.code)) {
        this.lockout = problem;
        this.onStateChange();
      }
      throw problem;
    }
  }

  /** As many tries as it takes. Only a final refusal is thrown. */
  call(method, path, body) {
    return this.persist(() => this.send(method, path, body));
  }

  async persist(work) {
    const task = Symbol();
    const markOverdue = () => {
      this.#overdue.add(task);
      this.onStateChange();
    };
    const timer = setTimeout(markOverdue, LATE_MS);
    try {
      for (let failures = 0; ; failures++) {
        try {
          return await work();
        } catch (error) {
          if (!error.isTemporary) throw error;
          markOverdue();
          await pause(failures, error.retryAfter);
        }
      }
    } finally {
      clearTimeout(timer);
      if (this.#overdue.delete(task)) this.onStateChange();
    }
  }

  /** Pass on every frame, until the account is shut out. Each connection starts with `ready`. */
  async listen(onFrame) {
    for (let failures = 0; ; failures++) {
      const token = (this.#token ??= await this.persist(this.newToken));
      const socket = (this.#socket = new WebSocket(`${this.base.replace(/^http/, "ws")}/events`));
      socket.onopen = () => socket.send(JSON.stringify({ token }));
      socket.onmessage = ({ data }) => {
        failures = 0;
        onFrame(JSON.parse(data));
      };
      const { code } = await new Promise((resolve) => (socket.onclose = resolve));
      if (CLOSED.forGood.includes(code)) return;
      if (code === CLOSED.badToken) this.#token = null;
      await pause(failures);
    }
  }

  /** It is dropped while the socket is down. */
  sendFrame(frame) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(frame));
  }
}
