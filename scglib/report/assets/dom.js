// Make elements. Strings become text nodes, so nothing from the content is ever markup.

export const byId = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== undefined) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

export const el = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);

export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export const button = (kind, onclick, ...children) =>
  el("button", { type: "button", class: kind, onclick }, children);
export const note = (...children) => el("p", { class: "note" }, children);
export const number = (value) => value.toLocaleString("en");
export const marked = (parts) => parts.map((part, n) => (n % 2 ? el("b", {}, part) : part));

export function percent(share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  return `${(100 * share).toFixed(share && share < 0.0095 ? 1 : 0)}%`;
}

export function replace(node, ...children) {
  node.replaceChildren();
  fill(node, {}, children);
}

export function meter(share) {
  return el("span", { class: "meter" }, el("i", { style: `width:${100 * share}%` }));
}
