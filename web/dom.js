// Building elements. Text only ever becomes a text node, so nothing that a user wrote can turn into markup.

export const byId = (id) => document.getElementById(id);

// make("p.hint", "text", child, ...): a tag with classes. Arrays are flattened; false, null and undefined are left out.
export function make(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

export function button(selector, label, action) {
  const node = make(`button${selector}`, label);
  node.type = "button";
  node.addEventListener("click", action);
  return node;
}

// A picture made of elements, which a screen reader hears as one sentence.
export function figure(selector, description, ...children) {
  const node = make(`div${selector}`, children);
  node.setAttribute("role", "img");
  node.setAttribute("aria-label", description);
  return node;
}

// A message in which `backquotes` mark code.
export const prose = (text) => text.split("`").map((part, index) => (index % 2 ? make("code", part) : part));

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const plural = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : noun.endsWith("s") ? "es" : "s"}`;
