// Building the page. Strings enter it only as text nodes, so nothing that a person wrote is markup.
// The demo's client builds its pages with these too.

export const $ = (selector) => document.querySelector(selector);

/** `make("p.quiet", {properties}, "text", child)`. Children that are false or empty are left out. */
export function make(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  if (children[0]?.constructor === Object) Object.assign(node, children.shift());
  node.classList.add(...classes);
  node.append(...children.flat().filter(Boolean));
  return node;
}

/** What a person wrote. It takes its own direction, and cannot turn round the words beside it. */
export const written = (text) => make("bdi", text);

/** The same, as a paragraph. */
export const passage = (text) => make("p.passage", { dir: "auto" }, text);

export function moment(time, format = { dateStyle: "medium", timeStyle: "short" }) {
  return make("time", { dateTime: time }, new Date(time).toLocaleString([], format));
}

export function say(text) {
  $("#status").textContent = text;
}

/** For handlers: whatever goes wrong is told to the moderator. */
export function attempt(work) {
  return async (event) => {
    event?.preventDefault();
    try {
      await work(event);
    } catch (error) {
      say(error.message);
    }
  };
}

/** A button, which `key` presses too. It does nothing more until its work is done. */
export function button(label, work, { key, style } = {}) {
  const node = make(style ? `button.${style}` : "button", label);
  if (key) {
    node.dataset.key = node.ariaKeyShortcuts = key;
    node.append(make("kbd", { ariaHidden: "true" }, key));
  }
  node.onclick = async (event) => {
    if (node.ariaBusy) return;
    node.ariaBusy = "true";
    await attempt(work)(event);
    node.ariaBusy = null;
  };
  return node;
}

/** Resolves to the reason that the moderator gave, or to null if they cancelled. */
export function askReason(question, effect, suggestion = "") {
  const dialog = $("#confirm");
  const { reason } = dialog.querySelector("form").elements;
  $("#question").textContent = question;
  $("#effect").textContent = effect;
  reason.value = suggestion;
  dialog.returnValue = "";
  dialog.showModal();
  reason.select();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue ? reason.value : null);
  });
}
