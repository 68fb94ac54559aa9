// The close view. It pans and zooms by whole cells, so that no word is cut by its edge.

import { byId, el, replace } from "./dom.js";
import { pack } from "./packing.js";
import { fillOf, letterOf, SHADING } from "./shading.js";
import {
  across,
  cellAt,
  clamp,
  columnOf,
  data,
  down,
  layerOf,
  ranked,
  rowOf,
  state,
  trellis,
  update,
  watch,
  wrap,
} from "./state.js";

export const board = byId("board");
const NARROWEST = 40; // pixels of a cell
const READABLE = 76;
const INSET = 11;
const meanShare = 1 / data.cells.length;

// The rows in view, and a cell's size.
export function frame(columns = state.columns) {
  const width = board.clientWidth / columns;
  const top = board.getBoundingClientRect().top + scrollY;
  const room = innerWidth < 900 ? innerHeight * 0.5 : Math.max(innerHeight - top - 56, 420);
  const rows = trellis ? down : clamp(Math.floor(room / (width * 0.5)), 1, down);
  return {
    rows,
    width,
    height: clamp(room / rows, Math.min(width * 0.5, trellis ? 76 : room), width * 0.9),
  };
}

const mostColumns = () => clamp(Math.floor(board.clientWidth / NARROWEST), 1, across);

// Zoom by a step, and keep a cell about where it is. Return whether there was room to.
export function zoom(direction, cell = state.cursor, centre = false) {
  const step = Math.max(1, Math.round(state.columns / 4));
  const columns = clamp(state.columns - direction * step, 1, mostColumns());
  if (columns === state.columns) return false;
  const keep = (place, first, size, before, after) =>
    place - Math.floor((Math.min(wrap(place - first, size), before - 1) + 0.5) * (after / before));
  const left = keep(columnOf(cell), state.left, across, state.columns, columns);
  const top = trellis ? 0 : keep(rowOf(cell), state.top, down, frame().rows, frame(columns).rows);
  update({ columns, left, top, cursor: cell });
  if (centre) update(centring(cell));
  return true;
}

// Return the changes that bring a cell into view: just in, or to the middle.
export function showing(cell, middle = true) {
  const bring = (place, first, size, count) => {
    if (wrap(place - first, size) < count) return first;
    if (middle) return place - Math.floor(count / 2);
    return wrap(first - place, size) === 1 ? place : place - count + 1;
  };
  return {
    layer: layerOf(cell),
    cursor: cell,
    left: bring(columnOf(cell), state.left, across, state.columns),
    top: bring(rowOf(cell), state.top, down, frame().rows),
  };
}

export function centring(cell) {
  const { rows } = frame();
  const left = state.columns < across ? columnOf(cell) - Math.floor(state.columns / 2) : state.left;
  const top = rows < down ? rowOf(cell) - Math.floor(rows / 2) : state.top;
  return { layer: layerOf(cell), cursor: cell, left, top };
}

function arrowOf(cell) {
  const moves = data.cells[cell].moves.filter(([target]) => target !== cell);
  const [target, chance] = moves.reduce((a, b) => (b[1] > a[1] ? b : a), [cell, 0]);
  if (chance < 0.1 || data.cells[cell].share < meanShare / 2) return null;
  const dx = wrap(columnOf(target) - columnOf(cell), across);
  const dy = wrap(rowOf(target) - rowOf(cell), down);
  let way = dx ? (dx === 1 ? "right" : "left") : dy === 1 || trellis ? "down" : "up";
  if (!trellis && layerOf(target) !== layerOf(cell)) way = "on";
  return el("i", { class: `arrow ${way}`, style: `opacity:${Math.min(0.3 + chance, 0.9)}` });
}

function wordsOf(cell) {
  const words = ranked(data.cells[cell].words);
  const hits = (state.found?.ids ?? []).filter((_, n) => state.found.each[n][cell] > 0);
  const first = hits.map((id) => ({
    id,
    text: data.words[id],
    score: words[0]?.score ?? 0,
    hit: true,
  }));
  return [...first, ...words.filter(({ id }) => !hits.includes(id))];
}

const nodes = new Map(); // kept while only the position changes

function nodeOf(cell, { width, height }) {
  if (!nodes.has(cell)) {
    const { strength } = data.cells[cell];
    const inset = width < READABLE ? INSET - 5 : INSET;
    const packed = pack(wordsOf(cell), strength, width - inset, height - inset);
    const rows = packed.rows.map((row) =>
      el(
        "span",
        { class: "row", style: `height:${row.height}px;gap:${packed.space}px` },
        row.words.map(({ text, size, hit }) =>
          el(hit ? "mark" : "span", { class: "word", style: `font-size:${size}px` }, text),
        ),
      ),
    );
    const quiet = strength < 0.3;
    const label = `Cell ${cell}: ${wordsOf(cell)
      .slice(0, 5)
      .map(({ text }) => text)
      .join(", ")}`;
    const attributes = {
      type: "button",
      class: quiet ? "cell quiet" : "cell",
      "data-cell": cell,
      title: label,
      "aria-label": label,
      style: `background:${fillOf(cell)}`,
    };
    nodes.set(cell, el("button", attributes, rows, state.arrows && arrowOf(cell), letterOf(cell)));
  }
  return nodes.get(cell);
}

function drawBoard() {
  const size = frame();
  const focused = board.contains(document.activeElement);
  const cells = Array.from({ length: size.rows * state.columns }, (_, n) =>
    cellAt(
      state.left + (n % state.columns),
      state.top + Math.floor(n / state.columns),
      state.layer,
    ),
  );
  if (!cells.includes(state.cursor))
    state.cursor = cells[Math.floor(size.rows / 2) * state.columns + Math.floor(state.columns / 2)];
  const shown = cells.map((cell, n) => {
    const node = nodeOf(cell, size);
    node.dataset.row = trellis && n % state.columns === 0 ? layerOf(cell) : "";
    node.classList.toggle("current", layerOf(cell) === state.layer);
    node.tabIndex = cell === state.cursor ? 0 : -1;
    node.setAttribute("aria-pressed", cell === state.chosen);
    node.classList.toggle("on-path", state.path.includes(cell));
    return node;
  });
  board.classList.toggle("small", size.width < READABLE);
  board.style.gridTemplate = `repeat(${size.rows}, ${size.height}px) / repeat(${state.columns}, minmax(0, 1fr))`;
  if (shown.length !== board.children.length || shown.some((node, n) => node !== board.children[n]))
    replace(board, shown);
  if (focused) nodes.get(state.cursor).focus({ preventScroll: true });
  const whole = state.columns === across && size.rows === down;
  replace(
    byId("layer-name"),
    trellis ? "All layers" : `Layer ${state.layer}`,
    !whole && el("small", {}, ` ${state.columns} × ${size.rows} of ${across} × ${down} cells`),
  );
  byId("zoom-in").setAttribute("aria-disabled", state.columns === 1);
  byId("zoom-out").setAttribute("aria-disabled", state.columns >= mostColumns());
}

export function startBoard() {
  board.classList.toggle("trellis", trellis);
  const readable = () =>
    clamp(Math.floor(board.clientWidth / (innerWidth < 900 ? READABLE : READABLE - 22)), 1, across);
  state.columns = readable();
  const content = [...SHADING, "columns", "relevance", "arrows"];
  watch(content, () => nodes.clear());
  watch([...content, "layer", "left", "top", "cursor", "chosen", "path"], drawBoard);
  let width = board.clientWidth;
  new ResizeObserver(() => {
    if (board.clientWidth === width) return;
    const columns = Math.abs(board.clientWidth - width) > 40 ? readable() : state.columns;
    width = board.clientWidth;
    requestAnimationFrame(() => update({ columns }));
  }).observe(board);
}
