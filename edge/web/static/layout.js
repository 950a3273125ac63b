// Which buttons go on each page of the board, and in what grid.

const SMALLEST_SIDE_PX = 110;
const LEAST_ROOM = 3; // One label, More and Rest.
const UNMEASURED = { columns: 3, rows: 2 };
const SCANNED = { columns: 4, rows: 3 };

// A `role` has the device itself act on a look. A tap or a scan sends the `request` instead.
export const REST = { name: "board/rest", label: "Rest", role: "rest", request: ["mode/set", { mode: "resting" }] };
export const WAKE = { name: "board/wake", label: "Wake", role: "wake", request: ["mode/set", { mode: "active" }] };
export const CALL = { name: "board/call", label: "Call for help", role: "call", request: ["call/raise"] };
export const RECENTRE = { name: "board/recentre", label: "Recentre", role: "recentre", request: ["recentre/run"] };
export const UNDO = { name: "board/undo", label: "Undo recentre", request: ["recentre/undo"] };
export const MORE = { name: "board/more", label: "More…" };
const TOOLS = [REST, WAKE, CALL, RECENTRE, UNDO, MORE];

export const isTool = (cell) => TOOLS.includes(cell);

// The largest grid that the person can use. `share` is the part of the screen that the board has.
function largestGrid({ grid, preferences }, { width, height }, share) {
  const supported = preferences.scan_ms ? SCANNED : (grid ?? UNMEASURED);
  const most = (count, part, pixels) =>
    Math.max(1, Math.min(Math.round(count * part), Math.floor(pixels / SMALLEST_SIDE_PX)));
  const [columns, rows] = [most(supported.columns, share.x, width), most(supported.rows, share.y, height)];
  return columns * rows < LEAST_ROOM ? { columns: 2, rows: 2, cramped: true } : { columns, rows, cramped: false };
}

// Each page has `columns` × `rows` places, some of them null. Rest is always the last, and More the one before.
export function layout(labels, state, size, share = { x: 1, y: 1 }) {
  const largest = largestGrid(state, size, share);
  const words = [...new Set(labels)].filter((label) => !TOOLS.some(({ name }) => name === label));
  const cells = words.map((label) => ({ name: label, label }));
  if (state.profile) cells.push(CALL);
  if (state.grid && !state.preferences.scan_ms) cells.push(RECENTRE, UNDO);
  const room = largest.columns * largest.rows;
  const fixed = cells.length < room ? [REST] : [MORE, REST];

  // Of the grids that hold a page, take the one whose buttons have the longest short side.
  let best = { shortSide: -1 };
  for (let columns = 1; columns <= largest.columns; columns++) {
    const rows = Math.ceil(Math.min(cells.length + 1, room) / columns);
    const shortSide = Math.min(size.width / columns, size.height / rows);
    if (rows <= largest.rows && shortSide > best.shortSide) best = { columns, rows, shortSide };
  }
  const free = best.columns * best.rows - fixed.length;
  const pages = [];
  do pages.push([...Array.from({ length: free }, () => cells.shift() ?? null), ...fixed]);
  while (cells.length);
  return { columns: best.columns, rows: best.rows, pages, cramped: largest.cramped };
}
