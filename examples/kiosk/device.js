// One pupild device, over MQTT websockets: its state, its timely events, and requests to it.

const ANSWER_MS = 15000;
const SILENT_MS = 2500; // The device sends a heartbeat every second.
const LATE_MS = 1000;
const LOGIN_REFUSED = [4, 5, 134, 135]; // CONNACK's codes in MQTT 3.1.1 and 5.

const sleep = (ms) => new Promise((done) => setTimeout(done, ms));

export class Device {
  state = null;
  loginRefused = false;
  #heardAt = -Infinity;
  #askedAt = -Infinity; // When the last request that has been answered was sent.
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
      this.#client.subscribe(
        ["state", "event", "response/#"].map((name) => `${root}/${name}`),
        () => {},
      );
    });
    this.#client.on("message", (topic, payload) => {
      const body = payload.length ? JSON.parse(payload) : null;
      if (topic === `${root}/state`) this.state = body;
      else if (topic !== `${root}/event`) this.#waiting.get(body.transaction)?.(body);
      else {
        this.#heardAt = performance.now();
        // Messages keep their order, so this event is no older than that request. Ask often, or all seem late.
        onEvent(body, this.#heardAt - this.#askedAt < LATE_MS);
      }
    });
  }

  get linked() {
    return performance.now() - this.#heardAt < SILENT_MS && this.state !== null;
  }

  // The answer's data, or null if the request failed. The reason is for staff, so it goes to the console.
  async request(name, body) {
    const [transaction, sentAt] = [Math.random().toString(36), performance.now()];
    this.#client.publish(`${this.#root}/request/${name}`, JSON.stringify({ ...body, transaction }), () => {});
    const answer = await Promise.race([new Promise((done) => this.#waiting.set(transaction, done)), sleep(ANSWER_MS)]);
    this.#waiting.delete(transaction);
    if (answer) this.#askedAt = sentAt;
    if (answer?.status === "ok") return answer.data ?? {};
    console.warn(name, answer?.error ?? "no answer");
    return null;
  }
}
