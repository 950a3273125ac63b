// How many buttons the measured accuracy allows, and which go on each page of the board.

const ERRORS_A_BUTTON = 4; // A side of four median errors holds about 19 looks in 20.
const SMALLEST_SIDE = 0.16;
const SMALLEST_SIDE_PX = 130;
const UNMEASURED_ERROR = 0.12;

export const REST = { name: "board/rest", label: "Rest", role: "rest" };
export const MORE = { name: "board/more", label: "More…" };

// `error` is the median gaze error with the screen as the unit square, or null.
export function layout(labels, error, width, height) {
  const side = Math.max(ERRORS_A_BUTTON * (error ?? UNMEASURED_ERROR), SMALLEST_SIDE);
  const most = (pixels) => Math.max(2, Math.floor(Math.min(1 / side, pixels / SMALLEST_SIDE_PX)));
  const [mostColumns, mostRows] = [most(width), most(height)];
  const room = mostColumns * mostRows;
  const words = labels.map((label) => ({ name: label, label }));
  const pages = [];
  if (words.length < room) pages.push([...words, REST]);
  else while (words.length) pages.push([...words.splice(0, room - 2), MORE, REST]);

  // Of the grids that hold a page, take the one whose buttons have the longest short side.
  let best = { shortSide: 0 };
  for (let columns = 1; columns <= mostColumns; columns++) {
    const rows = Math.ceil(pages[0].length / columns);
    const shortSide = Math.min(width / columns, height / rows);
    if (rows <= mostRows && shortSide > best.shortSide) best = { columns, rows, shortSide };
  }
  return { columns: best.columns, rows: best.rows, pages, roomy: side <= 1 / 2 };
}
