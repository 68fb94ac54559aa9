// Links between views. Each has a real address, so it can be copied or opened in another tab.

import { documents, storylines } from "./content.js";
import { el, small } from "./dom.js";
import { addressOf, go, shownPanel, state } from "./state.js";

// Move the keyboard to a part of the page, and scroll to it if its start is out of sight.
export function reveal(node) {
  const { top } = node.getBoundingClientRect();
  if (top < 0 || top > innerHeight * 0.6) node.scrollIntoView();
  (node.querySelector("h2[tabindex]") ?? node).focus({ preventScroll: true });
}

export const revealPanel = () => shownPanel() && reveal(shownPanel());

function focusHeading() {
  const headings = [...document.querySelectorAll("main h2[tabindex]")];
  headings.find((node) => node.offsetParent)?.focus({ preventScroll: true });
}

// Return the attributes of a link. `then` runs once it has been followed.
export function linking(changes, then) {
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
    then?.();
  };
  const refresh = ({ currentTarget }) => currentTarget.setAttribute("href", addressOf(changes));
  return { href: addressOf(changes), onclick, onpointerdown: refresh, onfocus: refresh };
}

export const toPage = (changes) => linking({ y: 0, ...changes }, focusHeading);
export const toPanel = (changes) => linking(changes, revealPanel);

export const moveKey = ({ from, to }) => `${from ?? "start"}-${to ?? "end"}`;
// A start or an end is not tested against chance.
export const isChance = ({ from, to, ordered }) => !ordered && from !== null && to !== null;
export const stepName = ({ speaker, name }) => (speaker ? `${speaker}: ${name}` : name);

// To a storyline, or to a step or a move in its panel.
export function toFlow(line, part = {}) {
  const changes = { view: "storylines", line, step: null, move: null, ...part };
  const isHere = state.view === "storylines" && state.line === line;
  return Object.keys(part).length
    ? toPanel(isHere ? changes : { ...changes, y: 0 })
    : toPage(changes);
}

export const storylineLink = (line) => el("a", toFlow(line), storylines.get(line).name);

export function documentLink(id, at = null) {
  if (!documents.has(id)) return small(id);
  const name = documents.get(id).title ?? id;
  return el("a", { ...toPage({ view: "document", doc: id, at }), class: "source" }, name);
}
