// The panel of one cell, and the links that every panel uses.

import { centring, showing } from "./board.js";
import { button, byId, el, marked, meter, note, percent } from "./dom.js";
import { find, queryFor } from "./finding.js";
import { coordinates, data, layerOf, ranked, state, update } from "./state.js";

export const documents = new Map((data.examples?.documents ?? []).map((each) => [each.id, each]));

export const pointAt = (cell) => update({ ...showing(cell), chosen: cell });

// Light up where some words live. Unless a view is given, the panel stays as it is.
export function search(query, view) {
  const found = find(query);
  if (byId("search").value !== query) byId("search").value = query;
  const place = found?.best.length ? centring(found.best[0]) : {};
  update({ found, chosen: null, ...place, ...(view && { view, path: [] }) });
}

export const wordLink = (word) =>
  button("chip", () => search(queryFor(word), { kind: "search" }), word);

export function documentLink(id) {
  if (!documents.has(id)) return el("span", { class: "id" }, id);
  const path = documents.get(id).sentences.map(([cell]) => cell);
  return button(
    "link id",
    () => update({ ...showing(path[0]), path, chosen: null, view: { kind: "document", id } }),
    id,
  );
}

export function cellRow(cell, share, label = percent(share)) {
  const words = ranked(data.cells[cell].around).slice(0, 4);
  return button(
    "line",
    () => update({ ...showing(cell), chosen: cell, view: { kind: "cell", cell } }),
    meter(share),
    el("span", { class: "amount" }, label),
    el(
      "span",
      {},
      words.map(({ text }) => text).join(", "),
      el("small", {}, ` cell ${cell}, layer ${layerOf(cell)}`),
    ),
  );
}

function flows(title, moves, self) {
  const total = moves.reduce((sum, [, weight]) => sum + weight, 0) || 1;
  const rows = moves
    .map(([cell, weight]) => [cell, weight / total])
    .filter(([, share]) => share >= 0.03)
    .sort((a, b) => b[1] - a[1]);
  const plain = (share, text) =>
    el(
      "div",
      { class: "line" },
      meter(share),
      el("span", { class: "amount" }, percent(share)),
      el("i", {}, text),
    );
  return [
    el("h3", {}, title),
    rows.map(([cell, share]) => {
      if (cell === null) return plain(share, "the start of a document");
      return cell === self ? plain(share, "this same cell") : cellRow(cell, share);
    }),
  ];
}

function arrivals(cell) {
  const onward = data.about.sentences / data.about.documents - 1; // moves in a document
  const moves = data.cells.flatMap(({ moves, share }, source) =>
    moves
      .filter(([target]) => target === cell)
      .map(([, chance]) => [source, share * chance * onward]),
  );
  return [[null, data.cells[cell].start], ...moves];
}

function columnValues(cell) {
  const { name, categories, counts, means } = data.colourings[1] ?? {};
  if (means?.[cell]) return note(`Mean ${name}: ${means[cell]}`);
  const total = counts?.[cell].reduce((a, b) => a + b);
  if (!total) return null;
  const parts = categories
    .map(([value], code) => [value, counts[cell][code]])
    .filter(([, count]) => count);
  parts.sort((a, b) => b[1] - a[1]);
  return note(
    `${name}: ${parts.map(([value, count]) => `${value} ${percent(count / total)}`).join(", ")}`,
  );
}

export function cellPanel({ cell }) {
  const [x, y, z] = coordinates(cell);
  const { share, around, moves } = data.cells[cell];
  const quotes = data.examples?.cells[cell].map(([id, parts]) =>
    el("blockquote", {}, marked(parts), " ", documentLink(id)),
  );
  return [
    el(
      "h2",
      {},
      `Cell ${cell}`,
      el("small", {}, ` x ${x}, y ${y}, layer ${z}: ${percent(share)} of the text`),
    ),
    el("h3", {}, "Words of the sentences here"),
    el(
      "p",
      {},
      ranked(around)
        .slice(0, 12)
        .map(({ text }) => wordLink(text)),
    ),
    columnValues(cell),
    quotes && [
      el("h3", {}, "Examples"),
      quotes.length ? quotes : note("No sampled sentence is typical of this cell."),
    ],
    flows("Documents come from", arrivals(cell), cell),
    flows("They go next to", moves, cell),
  ];
}

export const clearSearch = () => state.found && search("");
