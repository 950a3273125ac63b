// One pupild device, over MQTT websockets: its state, its timely events, and requests to it.

import { Heartbeat } from "./heartbeat.js";

const ANSWER_MS = 15000;
const LOGIN_REFUSED = [4, 5, 134, 135]; // CONNACK's codes in MQTT 3.1.1 and 5.

export const sleep = (ms) => new Promise((done) => setTimeout(done, ms));

export class Device {
  state = null;
  loginRefused = false;
  #heartbeat = new Heartbeat();
  #waiting = new Map();
  #client;
  #root;

  constructor({ broker, device, user, password }, onEvent) {
    const root = (this.#root = `pupild/${device}`);
    const options = { username: user, password, keepalive: 5, queueQoSZero: false, reconnectOnConnackError: true };
    this.#client = mqtt.connect(broker, { ...options, resubscribe: false });
    this.#client.on("error", (error) => (this.loginRefused = LOGIN_REFUSED.includes(error.code)));
    this.#client.on("connect", () => {
      this.loginRefused = false;
      this.#client.subscribe(["state", "event", "response/#"].map((name) => `${root}/${name}`), () => {});
    });
    this.#client.on("message", (topic, payload) => {
      const body = payload.length ? JSON.parse(payload) : null;
      if (topic === `${root}/state`) this.state = body;
      else if (topic !== `${root}/event`) this.#waiting.get(body.transaction)?.(body);
      else onEvent(body, this.#heartbeat.isTimely(body));
    });
  }

  get linked() {
    return this.#heartbeat.isAlive() && this.state !== null;
  }

  // The answer's data, or null if the request failed. The reason is for staff, so it goes to the console.
  async request(name, body) {
    const transaction = Math.random().toString(36);
    this.#client.publish(`${this.#root}/request/${name}`, JSON.stringify({ ...body, transaction }), () => {});
    const answer = await Promise.race([new Promise((done) => this.#waiting.set(transaction, done)), sleep(ANSWER_MS)]);
    this.#waiting.delete(transaction);
    if (answer?.status === "ok") return answer.data ?? {};
    console.warn(name, answer?.error ?? "no answer");
    return null;
  }
}
