// All that can be seen of one other person, and the ways to be rid of them.

import { $, answersOf, chips, labelFor, make, nameAndAge, named, passage, pill, portrait, toast } from "./parts.js";

/** It opens at once with the card in hand, and then shows today's. */
export async function showPerson(session, card, matchId = null) {
  const dialog = $("#person");
  const path = `/users/${card.user_id}`;

  /** It is tried once. If that fails the dialog stays open, and a toast says why. */
  async function part(route, body, outcome) {
    await session.api.send("POST", route, body);
    dialog.close();
    toast(outcome);
    session.forget(card.user_id);
    if (matchId) session.go({ view: "matches" });
  }
  const askFirst = (question, route, outcome) => () => confirm(question) && part(route, undefined, outcome);

  const name = named(card);
  const report = $("#report");
  report.reset();
  report.hidden = true;
  report.onsubmit = (event) => {
    event.preventDefault();
    if (report.ariaBusy) return;
    report.ariaBusy = "true";
    const sent = part(`${path}/report`, Object.fromEntries(new FormData(report)), `You reported and blocked ${name}.`);
    sent.finally(() => (report.ariaBusy = null));
  };
  const unmatch = askFirst(`Unmatch ${name} for good?`, `/matches/${matchId}/unmatch`, `You unmatched ${name}.`);
  const block = askFirst(`Block ${name}? Neither of you will see the other.`, `${path}/block`, `You blocked ${name}.`);
  const startReport = () => {
    report.hidden = false;
    report.elements.reason.focus();
  };
  const ways = [matchId && pill("Unmatch", unmatch), pill("Block", block), pill("Report", startReport)];
  $("#partings").replaceChildren(...ways.filter(Boolean));
  dialog.dataset.id = card.user_id;
  draw(card);
  dialog.showModal();

  try {
    const current = await session.api.call("GET", path);
    if (dialog.dataset.id === card.user_id) draw(current);
  } catch (error) {
    if (error.code !== "not_found") throw error;
    toast(`${name} is no longer available.`); // the dialog stays, since they can still be reported
    session.forget(card.user_id);
  }
}

function draw(card) {
  const { short, long } = answersOf(card);
  const others = card.interests.filter((interest) => !card.common_interests.includes(interest));
  const facts = make("p.quiet", `${labelFor(card.gender)} · ${card.distance_km} km away`);
  $("#about").replaceChildren(
    make("header", portrait(card), make("div", nameAndAge(card), facts)),
    passage(card.bio),
    make("div.chips", chips(short)),
    ...long.map(([name, text]) => make("div", make("h4", labelFor(name)), passage(text))),
    make("div.chips", chips(card.common_interests, ".shared"), chips(others)),
  );
}
