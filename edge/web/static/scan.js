// Lights the board's buttons in turn, for someone who selects by long blink alone.

const FIRST_STAYS = 1.5; // Times as long as the others, as the eyes have to find it.
const REMEMBERED = 200;

export class Scan {
  #lit = []; // What was lit and from when, oldest first.
  #timer;

  // With no buttons or no step, it stops.
  start(buttons, stepMs) {
    this.#light(null);
    if (!stepMs || !buttons.length) return;
    const step = (index) => {
      this.#light(buttons[index]);
      this.#timer = setTimeout(step, index ? stepMs : FIRST_STAYS * stepMs, (index + 1) % buttons.length);
    };
    step(0);
  }

  // The light moves on while the eyes are shut, so a blink takes what was lit when they closed.
  litAt(time) {
    return this.#lit.findLast(({ since }) => since <= time)?.button;
  }

  #light(button) {
    clearTimeout(this.#timer);
    this.#lit.at(-1)?.button?.node.classList.remove("lit");
    button?.node.classList.add("lit");
    this.#lit = [...this.#lit.slice(-REMEMBERED), { button, since: performance.now() }];
  }
}
