// Search: from typed words to the cells where they live.

import { area, coordinates, data, wrap } from "./state.js";

const exactIds = new Map(data.words.map((word, id) => [word.toLowerCase(), id]));
const formIds = new Map(data.forms);
const LONGEST_PHRASE = 6;

// In quotation marks, a word is taken as it is, if it can be.
function idOf(text) {
  const bare = text.replace(/^\p{P}+|\p{P}+$/gu, "").replace(/['’]s$/, "");
  const ids = [text, bare, bare.replaceAll("-", " ")].map(
    (own) => formIds.get(own) ?? exactIds.get(own),
  );
  if (text.startsWith('"')) ids.unshift(exactIds.get(text), exactIds.get(text.slice(1, -1)));
  return ids.find((id) => data.places[id]?.length);
}

export const queryFor = (word) => (formIds.has(word) ? `"${word}"` : word);

// Read the longest known phrases first, so that "new york" is one.
function readQuery(query) {
  const ids = new Set();
  const missing = [];
  const parts = query.normalize("NFC").toLowerCase();
  for (const part of parts.split(/,(?!\d)/)) {
    const pieces = part.split(/\s+/).filter(Boolean);
    while (pieces.length) {
      let length = Math.min(pieces.length, LONGEST_PHRASE);
      while (length > 1 && idOf(pieces.slice(0, length).join(" ")) === undefined) length -= 1;
      const text = pieces.splice(0, length).join(" ");
      if (idOf(text) === undefined) missing.push(text);
      else ids.add(idOf(text));
    }
  }
  return { ids: [...ids], missing };
}

function weightsOf(id) {
  const weights = new Float32Array(data.cells.length);
  const places = data.places[id];
  for (let n = 0; n < places.length; n += 2) weights[places[n]] = places[n + 1] / 100;
  return weights;
}

// A sentence draws on the whole window around its cell.
function overWindows(weights) {
  const [width, height] = data.grid;
  const reach = data.window.map((size) =>
    Array.from({ length: size }, (_, n) => n - Math.floor((size - 1) / 2)),
  );
  return weights.map((_, cell) => {
    const [x, y, z] = coordinates(cell);
    let sum = 0;
    for (const dy of reach[1]) {
      for (const dx of reach[0])
        sum += weights[z * area + wrap(y + dy, height) * width + wrap(x + dx, width)];
    }
    return sum;
  });
}

function scaled(weights) {
  const top = weights.reduce((a, b) => Math.max(a, b), 0);
  return weights.map((weight) => weight / (top || 1));
}

export function find(query) {
  const { ids, missing } = readQuery(query);
  if (!ids.length && !missing.length) return null;
  const each = ids.map(weightsOf);
  const around = each.length > 1 ? each.map((weights) => scaled(overWindows(weights))) : each;
  const empty = new Float32Array(data.cells.length);
  const together = empty.map(
    (_, cell) => around.reduce((p, w) => p * w[cell], +!!ids.length) ** (1 / (ids.length || 1)),
  );
  const meet = together.some((weight) => weight > 0);
  const heat = scaled(
    meet ? together : empty.map((_, cell) => Math.max(0, ...each.map((w) => w[cell]))),
  );
  const best = [...heat.keys()].filter((cell) => heat[cell] > 0).sort((a, b) => heat[b] - heat[a]);
  return { ids, missing, each, meet, heat, best };
}

export function startingWith(text) {
  return data.words
    .filter((word, id) => word.startsWith(text) && data.places[id].length)
    .slice(0, 8);
}
