// Building the page. Text only ever enters it as text nodes, so nothing a person wrote is markup.

export const $ = (selector) => document.querySelector(selector);

/** `element("p.note", {title: "…"}, "text", child)`. Children that are false are left out. */
export function element(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes);
  node.append(...children.filter(Boolean));
  return node;
}

export function portrait(person) {
  const src = person.photos?.[0]?.url ?? `/demo/portraits/${person.user_id}`;
  return element("img.portrait", { src, alt: "", draggable: false });
}

/** A portrait with the person's name and age over it, then any details. */
export function poster(name, properties, person, ...details) {
  const title = element("h3", {}, person.name, " ", element("span", {}, String(person.age)));
  return element(`${name}.poster`, properties, portrait(person), element("div.caption", {}, title, ...details));
}

let toastTimer;

export function toast(text) {
  Object.assign($("#toast"), { textContent: text, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("#toast").hidden = true), 5000);
}
