// The cells' colours, and the legend that explains them.

import { button, byId, el, replace } from "./dom.js";
import { data, state, trellis, update, watch } from "./state.js";

export const SHADING = ["found", "colouring", "category"];
const FOUND = "#f5b342";

function tint(colour, share) {
  const channels = [1, 3, 5].map(
    (at) => 255 + (Number.parseInt(colour.slice(at, at + 2), 16) - 255) * share,
  );
  return `rgb(${channels.map(Math.round).join(" ")})`;
}

export function fillOf(cell) {
  const colouring = data.colourings[state.colouring];
  if (state.found?.ids.length) {
    return state.found.heat[cell] ? tint(FOUND, 0.15 + 0.85 * state.found.heat[cell]) : "#f4f6f8";
  }
  if (state.category === null) return colouring.fills[cell];
  const counts = colouring.counts[cell];
  return tint(
    colouring.categories[state.category][1],
    (0.8 * counts[state.category]) / counts.reduce((a, b) => a + b, 2),
  );
}

export function letterOf(cell) {
  const letter = data.colourings[state.colouring].letters?.[cell];
  return (
    letter && !state.found && state.category === null && el("small", { class: "letter" }, letter)
  );
}

function ramp(stops, [low, high]) {
  return el(
    "span",
    {},
    low,
    el("i", { class: "ramp", style: `background:linear-gradient(90deg,${stops})` }),
    high,
  );
}

// A category can be shown alone, so that nobody has to tell hues apart.
function swatches({ categories }) {
  const buttons = categories.map(([name, colour, letter], code) => {
    const toggle = () => update({ category: state.category === code ? null : code });
    return button(
      "swatch",
      toggle,
      el("i", { style: `background:${letter ? colour : "#fff"}` }),
      letter && el("b", {}, `${letter} `),
      name,
    );
  });
  for (const [code, node] of buttons.entries())
    node.setAttribute("aria-pressed", state.category === code);
  return buttons;
}

function colourKey() {
  if (state.found?.ids.length)
    return ["Colour: the search", ramp([tint(FOUND, 0.15), FOUND], ["less", "more"])];
  const colouring = data.colourings[state.colouring];
  const onchange = (event) => update({ colouring: event.target.selectedIndex, category: null });
  const options = data.colourings.map((c) =>
    el("option", { selected: c === colouring ? "" : undefined }, c.name),
  );
  return [
    el(
      "label",
      {},
      "Colour: ",
      options.length > 1 ? el("select", { onchange }, options) : colouring.name,
    ),
    colouring.categories
      ? [swatches(colouring), el("span", {}, "Paler: a smaller share")]
      : ramp(colouring.ramp, colouring.ends),
  ];
}

export function startLegend() {
  const legend = byId("legend");
  const controls = () => [...legend.querySelectorAll("button, select")];
  watch(SHADING, () => {
    const focused = controls().indexOf(document.activeElement);
    replace(
      legend,
      colourKey(),
      el("span", {}, "Larger words weigh more in their cell"),
      el(
        "span",
        {},
        trellis ? "▸ ▾ the likeliest move" : "▸ the likeliest move, » on to a later layer",
      ),
      el("span", {}, "Drag to pan: the edges wrap around"),
    );
    controls()[focused]?.focus();
  });
}
