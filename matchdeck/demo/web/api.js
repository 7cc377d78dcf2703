// The public API, as a phone would use it.

export async function request(method, url, body, headers = {}) {
  const response = await fetch(url, {
    method,
    headers: body ? { ...headers, "Content-Type": "application/json" } : headers,
    body: body && JSON.stringify(body),
  });
  const reply = response.status === 204 ? null : await response.json();
  if (!response.ok) throw new Error(reply.detail);
  return reply;
}

export class Api {
  #token;
  #socket;
  #lastTime = 0;

  constructor(token) {
    this.#token = token;
  }

  call(method, path, body) {
    return request(method, `/api/v1${path}`, body, { Authorization: `Bearer ${this.#token}` });
  }

  /** A `client_time`. It always rises, so that an undo outranks the swipe before it. */
  now() {
    return (this.#lastTime = Math.max(Date.now(), this.#lastTime + 1));
  }

  /** Pass on every frame, for good. Each new connection starts with one of type `ready`. */
  listen(onFrame) {
    const socket = (this.#socket = new WebSocket(`ws://${location.host}/api/v1/events`));
    socket.onopen = () => socket.send(JSON.stringify({ token: this.#token }));
    socket.onmessage = ({ data }) => onFrame(JSON.parse(data));
    socket.onclose = () => setTimeout(() => this.listen(onFrame), 1000 + 2000 * Math.random());
  }

  send(frame) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(frame));
  }
}
