// The content, the grid's shape, and what is being looked at.

export const data = JSON.parse(document.getElementById("content").textContent);
const [gridX, gridY, gridZ] = data.grid;
export const area = gridX * gridY;

// A trellis has one row of cells in each layer, so the close view shows all of its layers.
export const trellis = gridX === 1 || gridY === 1;
export const across = trellis ? area : gridX;
export const down = trellis ? gridZ : gridY;

export const layerOf = (cell) => Math.floor(cell / area);
export const columnOf = (cell) => cell % across;
export const rowOf = (cell) => Math.floor(cell / across) % down;
export const wrap = (value, size) => ((value % size) + size) % size;
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
export const coordinates = (cell) => [
  cell % gridX,
  Math.floor(cell / gridX) % gridY,
  layerOf(cell),
];

export function cellAt(column, row, layer) {
  return (trellis ? 0 : layer * area) + wrap(row, down) * across + wrap(column, across);
}

export const state = {
  layer: 0,
  left: 0, // the first column and row in view
  top: 0,
  columns: across, // in view
  cursor: 0, // the cell that has the keyboard
  chosen: null, // the cell that is outlined
  relevance: data.relevance,
  arrows: true,
  colouring: data.colourings.length - 1,
  category: null,
  found: null, // by a search
  path: [], // the cells of a storyline or a document
  view: { kind: "storylines" },
};

const listeners = [];

// Call `draw` now, and whenever one of the named parts of the state is set.
export function watch(names, draw) {
  listeners.push({ names, draw });
  draw();
}

export function update(changes) {
  Object.assign(state, changes);
  for (const { names, draw } of listeners) {
    if (names.some((name) => name in changes)) draw();
  }
}

// Rank a cell's words. Relevance is that of Sievert and Shirley (2014).
export function ranked([words, logs]) {
  return words
    .map((id, n) => ({
      id,
      text: data.words[id],
      score: logs[n] - (1 - state.relevance) * data.overall[id],
    }))
    .sort((a, b) => b.score - a.score);
}
