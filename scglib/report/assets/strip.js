// All layers in story order, and a path drawn through them.

import {
  across,
  area,
  cellAt,
  columnOf,
  data,
  documents,
  rowOf,
  storylines,
  trellis,
} from "./content.js";
import { byId, el, percent, svg } from "./dom.js";
import { fillOf, SHADING } from "./shading.js";
import { adjust, state, watch } from "./state.js";
import { asWritten } from "./words.js";

export const PATH = ["path", "line", "doc"];

// The cells of the storyline or the document that is being followed.
export function pathCells() {
  if (state.path === "line") return storylines.get(state.line)?.cells ?? [];
  const own = state.path === "doc" && documents.get(state.doc);
  return own ? own.sentences.map(([, cell]) => cell) : [];
}

const squares = data.cells.map((_, cell) =>
  svg("rect", { x: columnOf(cell), y: trellis ? 0 : rowOf(cell), width: 1, height: 1 }),
);

function layerCard({ share, words }, layer) {
  const own = squares.slice(layer * area, (layer + 1) * area);
  const shown = words
    .map(asWritten)
    .filter((word) => word.length < 30)
    .slice(0, data.layers.length > 7 || innerWidth < 1100 ? 3 : 5);
  const onclick = () => {
    const cursor = trellis
      ? layer * area
      : cellAt(columnOf(state.cursor), rowOf(state.cursor), layer);
    adjust({ layer, cursor });
  };
  return el(
    "button",
    { type: "button", class: "layer", onclick },
    svg(
      "svg",
      {
        viewBox: `0 0 ${across} ${area / across}`,
        preserveAspectRatio: "none",
        "aria-hidden": true,
      },
      own,
    ),
    el(
      "span",
      {},
      el("b", {}, `Layer ${layer}`),
      el("small", {}, ` ${percent(share)}`),
      el("span", {}, shown.join(", ")),
    ),
  );
}

function drawPath(overlay) {
  const origin = overlay.getBoundingClientRect();
  const points = pathCells().map((cell) => {
    const box = squares[cell].getBoundingClientRect();
    return [box.x + box.width / 2 - origin.x, box.y + box.height / 2 - origin.y];
  });
  overlay.replaceChildren(
    svg("polyline", { points: points.join(" ") }),
    ...points.map(([cx, cy]) => svg("circle", { cx, cy, r: 3.5 })),
  );
}

export function startStrip() {
  const cards = data.layers.map(layerCard);
  const overlay = svg("svg", { id: "path", "aria-hidden": true });
  byId("strip").append(el("div", { class: cards.length > 7 ? "many" : "few" }, cards, overlay));
  watch(SHADING, () => {
    for (const [cell, square] of squares.entries()) square.setAttribute("fill", fillOf(cell));
  });
  watch(["layer", "view"], () => {
    for (const [layer, card] of cards.entries())
      card.setAttribute("aria-pressed", layer === state.layer);
    const [strip, card] = [byId("strip"), cards[state.layer]];
    strip.scrollLeft = card.offsetLeft - (strip.clientWidth - card.offsetWidth) / 2;
  });
  watch([...PATH, "view"], () => drawPath(overlay));
  new ResizeObserver(() => drawPath(overlay)).observe(overlay.parentNode);
}
