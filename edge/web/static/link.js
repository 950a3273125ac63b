// The connection to the daemon: its messages by topic, and requests. It reconnects by itself.

import { Heartbeat } from "./heartbeat.js";

const RETRY_MS = 1000;
const STALLED_MS = 6000;
const ANSWER_MS = 20000;
const REVOKED = 4401; // The code with which the server closes such a link.

const failure = (message, code) => Object.assign(new Error(message), { code });

class Link extends EventTarget {
  state = null; // The last that came. It is current only while `health` is "up".
  // "connecting" until the first heartbeats, then "up" or "down".
  health = "connecting";
  #socket = null;
  #bootId = null;
  #stateWhenLost = null;
  #heartbeat = null;
  #soundAt = 0;
  #waiting = new Map();
  #transaction = 0;

  start() {
    this.#connect();
    setInterval(() => this.#review(), 250);
  }

  // Besides the daemon's topics there are "open", "lost", "change" for state or health, and "restarted" with the
  // last state before the restart. Late events never arrive.
  on(topic, listener) {
    this.addEventListener(topic, (event) => listener(event.detail));
  }

  emit(topic, detail) {
    this.dispatchEvent(new CustomEvent(topic, { detail }));
  }

  // When an event happened, by `performance.now()`.
  timeOf(event) {
    return this.#heartbeat.timeOf(event);
  }

  send(text) {
    const open = this.#socket?.readyState === WebSocket.OPEN;
    if (open) this.#socket.send(text);
    return open;
  }

  // Resolves to the response's data, or rejects with its error.
  request(name, body = {}) {
    const transaction = ++this.#transaction;
    return new Promise((resolve, reject) => {
      if (!this.send(`request/${name} ${JSON.stringify({ ...body, transaction })}`)) {
        throw failure("There is no link to the device, so that was not done", "offline");
      }
      this.#waiting.set(transaction, { resolve, reject });
      setTimeout(() => reject(failure("The device did not answer", "offline")), ANSWER_MS);
    }).finally(() => this.#waiting.delete(transaction));
  }

  #connect() {
    const url = new URL(`live${location.search}`, location.href);
    url.protocol = url.protocol.replace("http", "ws");
    this.#heartbeat = new Heartbeat();
    this.#soundAt = performance.now();
    this.#socket = new WebSocket(url);
    this.#socket.onopen = () => this.emit("open");
    this.#socket.onmessage = ({ data }) => this.#receive(data);
    // Reloading wipes all that a revoked page has been shown.
    this.#socket.onclose = ({ code }) => (code === REVOKED ? location.reload() : this.#lose());
  }

  #lose() {
    this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = null;
    for (const { reject } of this.#waiting.values()) reject(failure("The link to the device dropped", "offline"));
    this.#stateWhenLost = this.state;
    this.#setHealth("down");
    this.emit("lost");
    fetch(location.href, { method: "HEAD", signal: AbortSignal.timeout(RETRY_MS) })
      .then(({ status }) => status === 401 && location.reload())
      .catch(() => {});
    setTimeout(() => this.#connect(), RETRY_MS);
  }

  #receive(message) {
    const space = message.indexOf(" ");
    const topic = message.slice(0, space);
    const payload = JSON.parse(message.slice(space + 1));
    if (topic.startsWith("response/")) {
      const waiting = this.#waiting.get(payload.transaction);
      if (payload.status === "ok") waiting?.resolve(payload.data);
      else waiting?.reject(failure(payload.error, payload.code));
      return;
    }
    if (topic === "state") this.state = payload;
    if (topic === "event") {
      if (!this.#heartbeat.isTimely(payload)) return;
      this.#review();
      if (this.#bootId && this.#bootId !== payload.boot_id) this.emit("restarted", this.#stateWhenLost);
      this.#bootId = payload.boot_id;
    }
    this.emit(topic, payload);
    if (topic === "state") this.emit("change");
  }

  #review() {
    if (!this.#socket) return;
    if (this.#heartbeat.isAlive()) {
      this.#soundAt = performance.now();
      this.#setHealth("up");
    } else if (performance.now() - this.#soundAt > STALLED_MS) this.#lose();
    else if (this.health === "up") this.#setHealth("down");
  }

  #setHealth(health) {
    if (health === this.health) return;
    this.health = health;
    this.emit("change");
  }
}

export const link = new Link();
