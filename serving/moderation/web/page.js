// The queue, the search and the keyboard, and what is shown first.

import { caseView, summary } from "./cases.js";
import { $, attempt, button, make, say, written } from "./dom.js";
import { personView } from "./person.js";
import * as session from "./session.js";

const { admin, read } = session;
let nextCursor = null;
let turn = 0; // rises with each thing shown, so that a slow reply cannot replace a later one

const current = () => $("#queue [aria-current]");

function clear(...caseContent) {
  turn += 1;
  current()?.removeAttribute("aria-current");
  $("#case").replaceChildren(...caseContent);
  $("#person").replaceChildren();
}

async function showPerson(userId, reason, shownIn = turn) {
  const view = await personView(userId, reason, () => showPerson(userId, reason, shownIn));
  if (shownIn !== turn) return;
  const hadFocus = $("#person").contains(document.activeElement);
  $("#person").replaceChildren(view);
  if (hadFocus) $("#person").focus();
}

function row(entry) {
  const opener = make("button", summary(entry));
  const item = make("li", opener);
  const settled = async (outcome) => {
    const isShown = opener === current();
    const neighbour = item.nextElementSibling ?? item.previousElementSibling;
    item.remove();
    say(outcome);
    if (isShown) await (neighbour ? open(neighbour) : loadQueue());
  };
  opener.onclick = attempt(() => {
    clear(caseView(entry, settled));
    opener.ariaCurrent = "true";
    opener.tabIndex = 0;
    for (const other of document.querySelectorAll("#queue button:not([aria-current])")) other.tabIndex = -1;
    return showPerson(entry.user_id, entry.reason);
  });
  opener.tabIndex = -1; // Tab goes on to the case; arrows move within the queue
  return item;
}

function open(item) {
  item?.firstChild.focus();
  item?.firstChild.click();
}

async function extendQueue(query) {
  const page = await read("/queue", query);
  const items = page.cases.map(row);
  if (query) $("#queue").append(...items);
  else $("#queue").replaceChildren(...items);
  nextCursor = page.next_cursor;
  $("#more").hidden = !nextCursor;
  open(items[0]);
}

async function loadQueue() {
  await extendQueue();
  if (!current()) clear(make("p.empty", "Nothing is waiting."));
}

function showMore() {
  const cursor = nextCursor;
  nextCursor = null; // so that a second press does not read the same page
  return cursor && extendQueue({ cursor });
}

function step(way) {
  if (!current()) return open($("#queue li"));
  const item = current().parentElement[`${way}ElementSibling`];
  return item || way === "previous" ? open(item) : showMore();
}

function noAccount(subject) {
  const allow = async () => {
    try {
      await admin("DELETE", `/age-refusals?${new URLSearchParams({ subject })}`);
    } catch (error) {
      throw error.status === 404 ? new Error("This subject was not refused as under age.") : error;
    }
    say("They can sign up now.");
  };
  return [
    make("h2", "No account for ", written(subject)),
    make("p", "If their sign-up was refused as under 18 by mistake, you can let them try again."),
    make("div.actions", button("Clear the age refusal", allow)),
  ];
}

async function find(who) {
  const account = await read("/users", { subject: who }).catch((error) => {
    if (error.status !== 404) throw error;
  });
  const userId = account?.user_id ?? who.match(/^[1-8]\d{18}$/)?.[0];
  clear(...(userId ? [make("p.empty", "No case is open.")] : noAccount(who)));
  $(userId ? "#person" : "#case").focus();
  if (userId) await showPerson(userId);
}

function onKey(event) {
  const isElsewhere = event.target.closest("input, dialog") || $("main").hidden;
  if (isElsewhere || event.ctrlKey || event.metaKey || event.altKey) return;
  const arrows = event.target.closest("#queue") ? { ArrowDown: "next", ArrowUp: "previous" } : {};
  const way = { j: "next", k: "previous", ...arrows }[event.key];
  const pressed = [...document.querySelectorAll("[data-key]")].find((b) => b.dataset.key === event.key);
  if (way) attempt(() => step(way))(event);
  else if (event.key === "/") attempt(() => $("#find input").select())(event);
  else if (pressed && !event.repeat) attempt(() => pressed.click())(event);
}

async function enter() {
  $("#sign-in").hidden = true;
  for (const part of ["main", "#find", "#sign-out"]) $(part).hidden = false;
  say("");
  await loadQueue();
}

async function start() {
  if (session.isSignedIn()) return enter();
  const provider = await session.findProvider();
  $("#sign-in").hidden = false;
  $("#provider").hidden = !provider;
  $("#provider").onclick = attempt(() => session.goToProvider(provider));
  $(provider ? "#provider" : "#sign-in input").focus();
  await session.returnFromProvider(provider);
  if (session.isSignedIn()) await enter();
}

$("#sign-in").onsubmit = attempt(async ({ target }) => {
  await session.signIn(target.elements.token.value.trim());
  target.reset();
  await enter();
});
$("#find").onsubmit = attempt(({ target }) => find(target.elements.who.value.trim()));
$("#sign-out").onclick = session.signOut;
$("#refresh").onclick = attempt(loadQueue);
$("#more").onclick = attempt(showMore);
document.onkeydown = onKey;
attempt(start)();
