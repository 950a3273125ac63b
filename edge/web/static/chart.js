// The error picture: the screen, the buttons that it supports, each target, and a line to where the gaze was measured.

import { screenSize } from "./screen.js";

const WIDTH = 1000;

function shape(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

// Each mark has `x` and `y`, and may have a measured `point`, and `bad`.
export function drawChart(svg, marks, { columns, rows }) {
  const height = Math.round((WIDTH * screenSize().height) / screenSize().width);
  const unit = Math.max(WIDTH, height) / 100;
  svg.setAttribute("viewBox", `0 0 ${WIDTH} ${height}`);
  svg.style.setProperty("--aspect", WIDTH / height);
  const [across, down] = [WIDTH / columns, height / rows];
  svg.replaceChildren(
    ...Array.from({ length: columns * rows }, (_, index) => {
      const [x, y] = [(index % columns) * across + unit / 2, Math.floor(index / columns) * down + unit / 2];
      return shape("rect", { class: "button-size", x, y, width: across - unit, height: down - unit, rx: unit });
    }),
    ...marks.map(({ x, y, point, bad }) => {
      const group = shape("g", { class: bad ? "bad" : point ? "good" : "", "stroke-width": unit / 4 });
      const [cx, cy, r] = [x * WIDTH, y * height, 1.4 * unit];
      group.append(shape("circle", { cx, cy, r }));
      if (bad) group.append(shape("circle", { cx, cy, r: 2 * r, "stroke-dasharray": unit / 2 }));
      if (point) {
        const [x2, y2] = [point[0] * WIDTH, point[1] * height];
        group.append(shape("line", { x1: cx, y1: cy, x2, y2 }));
        group.append(shape("circle", { class: "measured", cx: x2, cy: y2, r: r / 3 }));
      }
      return group;
    }),
  );
}
