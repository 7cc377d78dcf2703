// Building the page. Strings enter it only as text nodes, so nothing that a person wrote is markup.

export const $ = (selector) => document.querySelector(selector);

/** `make("p.quiet", "text", child)`. Children that are false or empty are left out. */
export function make(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  node.append(...children.flat().filter(Boolean));
  return node;
}

/** What a person wrote. It takes its own direction, and cannot turn round the words beside it. */
export const written = (text) => make("bdi", text);

/** The same, as a paragraph. */
export const passage = (text) => Object.assign(make("p.passage", text), { dir: "auto" });

export function moment(time) {
  const text = new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return Object.assign(make("time", text), { dateTime: time });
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
    node.append(Object.assign(make("kbd", key), { ariaHidden: "true" }));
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
