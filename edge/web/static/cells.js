// Draws one page of the board, with each label as large as its button allows.

import { element } from "./dom.js";
import { isTool } from "./layout.js";

const SMALLEST_PX = 7;
const LEGIBLE_PX = 18; // A word is split rather than shown smaller than this.
const TALLEST = 0.5; // Of the button's height.
const TOOL_SIZE = 0.6; // Of a label's.

// Returns the size that it chose.
function fitText(node, scale) {
  const text = node.firstChild;
  const fits = () => text.scrollWidth <= text.clientWidth && text.offsetHeight <= 0.85 * node.clientHeight;
  let [low, high] = [SMALLEST_PX, Math.max(SMALLEST_PX, TALLEST * scale * node.clientHeight)];
  while (high - low > 1) {
    const size = (low + high) / 2;
    text.style.fontSize = `${size}px`;
    [low, high] = fits() ? [size, high] : [low, size];
  }
  text.style.fontSize = `${low}px`;
  return low;
}

export function fillWithText({ cell, node }) {
  if (isTool(cell)) return fitText(node, TOOL_SIZE);
  if (fitText(node, 1) > Math.max(SMALLEST_PX, Math.min(LEGIBLE_PX, node.clientWidth / 8))) return;
  node.firstChild.classList.add("broken");
  fitText(node, 1);
}

// Returns each cell with its node. A `bar` lies between the rows, where reading it selects nothing.
export function drawCells(container, { columns, rows }, places, tag, bar) {
  const barRow = bar ? Math.floor(rows / 2) : rows;
  const tracks = Array(rows).fill("minmax(0, 1fr)");
  if (bar) {
    tracks.splice(barRow, 0, "auto");
    bar.style.gridRow = barRow + 1;
  }
  container.style.gridTemplate = `${tracks.join(" ")} / repeat(${columns}, minmax(0, 1fr))`;
  const drawn = places.flatMap((cell, index) => {
    if (!cell) return [];
    const [row, column] = [Math.floor(index / columns), index % columns];
    const className = `cell ${isTool(cell) ? "tool" : ""} ${cell.role ? `role-${cell.role}` : ""}`;
    const node = element(tag, { className }, element("span", { dir: "auto" }, cell.label));
    node.style.gridArea = `${row + (row < barRow ? 1 : 2)} / ${column + 1}`;
    return [{ cell, node }];
  });
  for (const old of container.querySelectorAll(".cell")) old.remove();
  container.append(...drawn.map(({ node }) => node));
  drawn.forEach(fillWithText);
  return drawn;
}
