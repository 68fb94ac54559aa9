// The panels of documents.

import { documentLink, documents, pointAt } from "./cell.js";
import { button, el, marked, note, number, svg } from "./dom.js";
import { data, layerOf } from "./state.js";

const laneWidth = Math.min(12, 84 / data.layers.length);
const laneOf = (layer) => (layer + 0.5) * laneWidth;

// Beside each sentence, a track for each layer. The path steps right as the layers go on.
function lane(cell, before, isLast) {
  const x = laneOf(layerOf(cell));
  return svg(
    "svg",
    { class: "lane", width: laneWidth * data.layers.length, "aria-hidden": true },
    data.layers.map((_, layer) =>
      svg("line", { class: "track", x1: laneOf(layer), x2: laneOf(layer), y2: "100%" }),
    ),
    before !== undefined && svg("line", { x1: laneOf(layerOf(before)), x2: x, y2: 13 }),
    !isLast && svg("line", { x1: x, y1: 13, x2: x, y2: "100%" }),
    svg("circle", { cx: x, cy: 13, r: 3.5 }),
  );
}

export function documentPanel({ id }) {
  const { sentences, length } = documents.get(id);
  const rows = sentences.map(([cell, parts], n) => {
    const place = el("small", {}, ` layer ${layerOf(cell)}, cell ${cell}`);
    const row = button(
      "sentence",
      () => pointAt(cell),
      lane(cell, sentences[n - 1]?.[0], n === length - 1),
      marked(parts),
      place,
    );
    row.style.paddingLeft = `${laneWidth * data.layers.length + 8}px`;
    row.dataset.cell = cell;
    return row;
  });
  return [
    el("h2", {}, id),
    note("The line steps right as the layers go on. Bold words fit their place best."),
    rows,
    length > rows.length && note(`${number(length - rows.length)} more sentences are not shown.`),
  ];
}

function listed(title, ids) {
  const rows = ids.map((id) => {
    const { sentences, score } = documents.get(id);
    return el(
      "div",
      { class: "entry" },
      documentLink(id),
      el("small", {}, ` score ${score.toFixed(2)}`),
      el("p", {}, sentences[0][1].join("")),
    );
  });
  return ids.length > 0 && [el("h3", {}, title), rows];
}

export function documentsPanel() {
  return [
    note(
      `Of ${number(data.sampled)} sampled documents, those that the map explains best and worst.`,
    ),
    listed("Most typical", data.examples.typical),
    listed("Most unusual", data.examples.unusual),
  ];
}
