// The list of matches, and the moment of a new one.

import { $, drawList, make, named, portrait, written } from "./parts.js";

export const UNDELIVERED = { held: "Held for review", rejected: "Rejected", sending: "Sending…" };

export function drawMatches(session) {
  const { inbox, chat } = session;
  drawList($("#match-list"), inbox.latestFirst, (match) => row(match, () => session.go({ match: match.match_id })));
  for (const node of $("#match-list").children) node.ariaCurrent = node.dataset.id === chat.matchId;
  $("#no-matches").hidden = !inbox.isLoaded || inbox.matches.size > 0;
}

function row({ match_id, user, last_message: last, unread, is_new }, onclick) {
  const state = UNDELIVERED[last?.status];
  const preview = make("p", { dir: "auto" }, state && `${state}: `, last?.text ?? "Say hello");
  const node = make(
    "button.match",
    { onclick },
    portrait(user),
    make("div", make("strong", written(user.name)), preview),
    make("b.badge", is_new ? "New" : unread && String(unread)),
  );
  node.dataset.id = match_id;
  return node;
}

export function celebrate(session, { match_id, user }) {
  const dialog = $("#celebration");
  $("#couple").replaceChildren(portrait(session.me), portrait(user));
  $("#couple-line").textContent = `You and ${named(user)} like each other.`;
  dialog.returnValue = "";
  dialog.onclose = () => dialog.returnValue && session.go({ match: match_id });
  dialog.showModal();
}
