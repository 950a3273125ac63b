// Tells how late an event is, from the heartbeats and with no need for the two clocks to agree.
// The quickest heartbeat so far fixes the offset between the device's uptime and our own clock.

const LATE_MS = 500;
const SILENT_MS = 2500;
const DRIFT_MS = 0.5; // How far the clocks may part from one heartbeat to the next.

export class Heartbeat {
  #bootId = null;
  #offset = Infinity;
  #firstAt = Infinity;
  #timelyAt = -Infinity;

  // Give it every event. False means that it is late, or that nothing yet shows it to be on time.
  isTimely(event, now = performance.now()) {
    const offset = now - event.uptime_ms;
    if (event.event_type !== "heartbeat") {
      return event.boot_id === this.#bootId && this.isAlive(now) && offset - this.#offset <= LATE_MS;
    }
    // A heartbeat far quicker than those before shows that they were a backlog, and it may be too.
    if (event.boot_id !== this.#bootId || offset < this.#offset - LATE_MS) {
      this.#bootId = event.boot_id;
      this.#offset = offset;
      this.#firstAt = now;
      this.#timelyAt = -Infinity;
    }
    this.#offset = Math.min(this.#offset + DRIFT_MS, offset);
    const timely = now > this.#firstAt + LATE_MS && offset - this.#offset <= LATE_MS;
    if (timely) this.#timelyAt = now;
    return timely;
  }

  timeOf(event) {
    return event.uptime_ms + this.#offset;
  }

  isAlive(now = performance.now()) {
    return now - this.#timelyAt < SILENT_MS;
  }
}
