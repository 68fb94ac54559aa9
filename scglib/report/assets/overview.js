// The front page: the kinds of document.

import { data } from "./content.js";
import {
  counted,
  el,
  heading,
  meter,
  note,
  number,
  percent,
  replace,
  shareOf,
  small,
} from "./dom.js";
import { stepName, toFlow, toPage } from "./links.js";
import { differenceOf, hasRates, rateTag, valueChooser } from "./rates.js";

const [KEYWORDS, MAIN_STEPS] = [5, 4];
const listedFrom = data.counted;
const isWhole = !data.corpus || data.corpus.selected || listedFrom === data.corpus.documents;

function mainSteps(line) {
  const named = line.steps.filter(({ name }) => name !== "(other)");
  const main = named.toSorted((a, b) => b.share - a.share).slice(0, MAIN_STEPS);
  const shown = line.order.map((n) => line.stepsById.get(n)).filter((step) => main.includes(step));
  const isPath = shown.length > 1 && shown.every(({ settled }) => settled);
  if (!shown.length) return note("No words mark any step.");
  return el(
    isPath ? "ol" : "ul",
    {},
    shown.map((step) => el("li", {}, stepName(step))),
  );
}

export function orderText({ ordered, steps }) {
  const settled = steps.filter((step) => step.settled).length;
  if (!ordered) return "No order was found among its steps.";
  return `${settled || "None"} of its ${counted(steps.length, "step")} ${settled === 1 ? "has" : "have"} a settled place.`;
}

function card(line, largest) {
  const words = line.keywords
    .slice(0, KEYWORDS)
    .map(({ word, share }) => `${word} ${percent(share)}`);
  return el(
    "li",
    { class: "card storyline" },
    el("h3", {}, el("a", toFlow(line.storyline), line.name)),
    el(
      "p",
      { class: "size" },
      meter(line.share / largest),
      el("b", {}, percent(line.share)),
      small(
        counted(Math.round(line.share * listedFrom), isWhole ? "document" : "sampled document"),
      ),
    ),
    note(words.join(", ")),
    mainSteps(line),
    note(orderText(line)),
    rateTag(differenceOf({ storyline: line.storyline })),
  );
}

export function sampleText() {
  const { corpus, sampled } = data;
  if (!sampled) return `the ${counted(listedFrom, "document")} of training`;
  if (corpus?.documents === listedFrom) return `all ${counted(listedFrom, "document")}`;
  if (!corpus) return counted(listedFrom, "document");
  if (corpus.selected) {
    const which = corpus.selection ? `the selection (${corpus.selection})` : "a selection";
    return `${counted(listedFrom, "document")} drawn from ${which}`;
  }
  return `a sample of ${number(listedFrom)} of the ${number(corpus.documents)} documents`;
}

export function overviewView() {
  if (!data.storylines.length) {
    const why = data.sampled
      ? "No storyline was found."
      : "This model stores no storylines. Draw it with its corpus to find some.";
    return {
      nodes: [
        heading("Storylines"),
        note(why, " ", el("a", toPage({ view: "grid" }), "See the grid")),
      ],
    };
  }
  const lines = data.storylines.toSorted((a, b) => b.share - a.share);
  const none = shareOf(Math.round(data.unassigned * listedFrom), listedFrom);
  const skipped = data.corpus?.skipped.reduce((sum, [, count]) => sum + count, 0);
  const cards = el("ul", { class: "cards" });
  const nodes = [
    heading(`${counted(lines.length, "kind")} of document`),
    el(
      "p",
      { class: "lead" },
      `Shares are of ${sampleText()}. ${none} follow no storyline. `,
      skipped > 0 && [
        el("a", toPage({ view: "about" }), `${counted(skipped, "record")} were set aside`),
        ". ",
      ],
      data.about.verdict,
    ),
    hasRates &&
      el(
        "p",
        { class: "tools" },
        valueChooser(),
        small("Rates are of all documents that have a value. Bold differs beyond chance."),
      ),
    cards,
  ];
  return {
    nodes,
    refresh: () =>
      replace(
        cards,
        lines.map((line) => card(line, lines[0].share || 1)),
      ),
  };
}
