// Which buttons go on each page of the board, and in what grid.

const SMALLEST_SIDE_PX = 110;
const LEAST_ROOM = 4; // One word, Call, Check and More.
const ROOM_FOR_REST = 8; // With fewer places Rest follows the last word, so that it costs no place on each page.
const UNMEASURED = { columns: 3, rows: 2 };
const SCANNED = { columns: 4, rows: 3 };

// A `role` has the device itself act on a look. A tap or a scan sends the `request` instead.
export const REST = { name: "board/rest", label: "Rest", role: "rest", request: ["mode/set", { mode: "resting" }] };
export const WAKE = { name: "board/wake", label: "Wake", role: "wake", request: ["mode/set", { mode: "active" }] };
export const CALL = { name: "board/call", label: "Call for help", role: "call", request: ["call/raise"] };
export const CHECK = { name: "board/check", label: "Check", request: ["recentre/run"] };
export const MORE = { name: "board/more", label: "More…" };
const TOOLS = [REST, WAKE, CALL, CHECK, MORE];

export const isTool = (cell) => TOOLS.includes(cell);

const roomIn = ({ columns, rows }) => columns * rows;
const shortSide = ({ columns, rows }, { width, height }) => Math.min(width / columns, height / rows);
const roomiest = (grids, size) =>
  grids.reduce((best, grid) => (shortSide(grid, size) > shortSide(best, size) ? grid : best));

// The largest grid that the person can use. `share` is the part of the screen that the board has.
function usableGrid({ grid, preferences }, { width, height }, share) {
  const supported = preferences.scan_ms ? SCANNED : (grid ?? UNMEASURED);
  const most = (count, part, pixels) =>
    Math.max(1, Math.min(Math.round(count * part), Math.floor(pixels / SMALLEST_SIDE_PX)));
  return { columns: most(supported.columns, share.x, width), rows: most(supported.rows, share.y, height) };
}

// The nearest grid with at least `LEAST_ROOM` places, and otherwise at most `limit`.
function bounded(grid, limit, size) {
  const { columns, rows } = grid;
  if (columns === 3 && rows === 1) return { columns: 4, rows };
  if (columns === 1 && rows === 3) return { columns, rows: 4 };
  if (roomIn(grid) < LEAST_ROOM) return { columns: 2, rows: 2 };
  if (roomIn(grid) <= Math.max(limit, LEAST_ROOM)) return grid;
  const narrower = [
    { columns: columns - 1, rows },
    { columns, rows: rows - 1 },
  ].filter((each) => roomIn(each) >= LEAST_ROOM);
  return bounded(roomiest(narrower, size), limit, size);
}

// The cells that fill the pages in turn, and those that end every page.
function arrange(words, tools, room) {
  const spare = room - words.length - tools.length;
  if (spare > 0) return [words, [...tools, REST]];
  if (spare === 0 && room === LEAST_ROOM) return [words, tools]; // Rest would part Yes from No.
  return room < ROOM_FOR_REST
    ? [
        [...words, REST],
        [...tools, MORE],
      ]
    : [words, [...tools, MORE, REST]];
}

// Each page has `columns` × `rows` places, some of them null. `cramped` buttons are smaller than the person can hit.
export function layout(labels, state, size, share = { x: 1, y: 1 }) {
  const usable = usableGrid(state, size, share);
  const largest = bounded(usable, state.preferences.board_buttons ?? Infinity, size);
  const words = [...new Set(labels)]
    .filter((label) => !TOOLS.some(({ name }) => name === label))
    .map((label) => ({ name: label, label }));
  const [cells, fixed] = arrange(words, state.grid ? [CALL, CHECK] : [CALL], roomIn(largest));
  const needed = Math.min(cells.length + fixed.length, roomIn(largest));
  const grids = Array.from({ length: largest.columns }, (_, index) => ({
    columns: index + 1,
    rows: Math.ceil(needed / (index + 1)),
  }));
  const best = roomiest(
    grids.filter(({ rows }) => rows <= largest.rows),
    size,
  );
  const free = roomIn(best) - fixed.length;
  const pages = [];
  do pages.push([...Array.from({ length: free }, () => cells.shift() ?? null), ...fixed]);
  while (cells.length);
  return { ...best, pages, cramped: best.columns > usable.columns || best.rows > usable.rows };
}
