// Pieces that several screens use. What a person wrote enters them only as text.

import { $, make, written } from "/moderation/dom.js";

export { $, make, moment, passage, written } from "/moderation/dom.js";

const TOAST_MS = 6000;
const LONGEST_CHIP = 30;
const UNIT = /_(cm|km|kg)$/;

export function portrait(person) {
  const src = person.photos?.[0]?.url ?? `/demo/portraits/${person.user_id}`;
  return make("img.portrait", { loading: "lazy", src, alt: "", draggable: false });
}

export const nameAndAge = (person) => make("h3", written(person.name), " ", make("span", String(person.age)));

/** A portrait with the person's name and age over it, then any details. */
export function poster(name, person, ...details) {
  return make(`${name}.poster`, portrait(person), make("div.caption", nameAndAge(person), ...details));
}

export const icon = (name) => make(`i.icon.${name}`);
export const pill = (label, onclick) => make("button.pill", { type: "button", onclick }, label);
export const count = (number, noun) => `${number.toLocaleString("en-GB")} ${noun}${number === 1 ? "" : "s"}`;

/** A name within a sentence of ours, which it must not turn round if it runs right to left. */
export const named = (person) => `\u2068${person.name}\u2069`;

/** `height_cm` is "Height (cm)". A real app has its own words, in each language. */
export function labelFor(name) {
  const words = name.replace(UNIT, " ($1)").replaceAll("_", " ");
  return words[0].toUpperCase() + words.slice(1);
}

/** A person's attributes: the short ones as words for chips, and the long ones as they are. */
export function answersOf({ attributes }) {
  const all = Object.entries(attributes).filter(([, value]) => value !== false);
  const long = all.filter(([, value]) => typeof value === "string" && value.length > LONGEST_CHIP);
  const short = all.filter((answer) => !long.includes(answer)).map(([name, value]) => {
    if (value === true) return `✓ ${labelFor(name)}`;
    return UNIT.test(name) ? `${value} ${name.match(UNIT)[1]}` : `${labelFor(name)}: ${[value].flat().join(", ")}`;
  });
  return { short, long };
}

export const chips = (texts, style = "") => texts.map((text) => make(`span.chip${style}`, written(text)));

const drawn = new WeakMap(); // for each list, its nodes by the JSON of their items

/** Show one node for each item. Those that have not changed stay, with their focus and selection. */
export function drawList(list, items, build) {
  const before = drawn.get(list) ?? new Map();
  const nodes = new Map();
  for (const item of items) {
    const json = JSON.stringify(item);
    nodes.set(json, before.get(json) ?? build(item));
  }
  for (const [json, node] of before) if (!nodes.has(json)) node.remove();
  let next = list.firstChild;
  for (const node of nodes.values()) {
    if (node === next) next = node.nextSibling;
    else list.insertBefore(node, next);
  }
  drawn.set(list, nodes);
}

let toastTimer;

export function toast(text) {
  const node = $("#toast");
  node.textContent = text;
  node.hidePopover(); // shown anew, it lies above any dialog
  node.showPopover();
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => node.hidePopover(), TOAST_MS);
}
