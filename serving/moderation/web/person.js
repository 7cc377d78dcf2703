// A person as they are now, what can be done about them, and their history.

import { evidence } from "./cases.js";
import { askReason, button, make, moment, say, written } from "./dom.js";
import { profile } from "./profile.js";
import { admin, read } from "./session.js";

const SANCTIONS = [
  {
    route: "suspension", field: "suspended_for", verb: "Suspend", state: "Suspended", key: "s",
    effect: "They are hidden and locked out until this is lifted. Their matches stay.",
  },
  {
    route: "ban", field: "banned_for", verb: "Ban", state: "Banned", key: "b", style: "danger",
    effect: "They are hidden and locked out, and their matches close for good.",
  },
];

/** A list that reads its next page when asked. */
async function pagedList(path, name, userId, item) {
  const list = make("ol.history");
  const query = { user_id: userId };
  const load = async () => {
    const page = await read(path, query);
    list.append(...page[name].map(item));
    query.cursor = page.next_cursor;
    more.hidden = !page.next_cursor;
  };
  const more = button("Show more", load);
  await load();
  return list.children.length ? [list, more] : make("p.quiet", "None.");
}

function pastReport(report) {
  const line = [written(report.reason), ` · ${report.resolution ?? "open"} · `, moment(report.created_at)];
  const details = make("details", make("summary", line));
  details.addEventListener("toggle", () => details.append(make("div", evidence(report))), { once: true });
  return make("li", details);
}

function pastAction({ action, admin: by, details, at }) {
  const grounds = details.reason ?? details.resolution ?? details.field;
  const what = [action.replaceAll("_", " "), grounds && ": ", grounds && written(grounds)];
  return make("li", what, make("p.quiet", written(by), " · ", moment(at)));
}

/** `reason` is suggested for a sanction. `changed()` is called after each action. */
export async function personView(userId, reason, changed) {
  const [person, reports, actions] = await Promise.all([
    read(`/users/${userId}`),
    pagedList("/reports", "reports", userId, pastReport),
    pagedList("/audit", "entries", userId, pastAction),
  ]);
  const { account } = person;
  const act = async (method, part, outcome, body) => {
    await admin(method, `/users/${account?.user_id ?? userId}/${part}`, body);
    await changed();
    say(outcome);
  };
  const removal = (what, part) =>
    button(`Remove ${what}`, () => act("DELETE", part, `Removed ${what}.`), { style: "small" });
  const remove = {
    name: () => removal("name", "name"),
    bio: () => removal("bio", "bio"),
    attribute: (name) => removal(name, `attributes/${name}`),
    photo: ({ photo_id }, number) => removal(`photo ${number}`, `photos/${photo_id}`),
  };

  const isInForce = ({ field }) => person[field] !== null;
  const control = (sanction) => {
    const { route, verb, state, effect } = sanction;
    if (isInForce(sanction)) return button(`Lift ${route}`, () => act("DELETE", route, "Lifted."));
    const impose = async () => {
      const given = await askReason(`${verb} this person?`, effect, reason);
      if (given) await act("POST", route, `${state}.`, { reason: given });
    };
    return button(verb, impose, sanction);
  };
  const marks = [
    ...SANCTIONS.filter(isInForce).map(({ state, field }) =>
      make("span.mark.bad", `${state}: `, written(person[field])),
    ),
    !account && make("span.mark", "Account deleted"),
    account && account.user_id !== userId && make("span.mark", "New account since"),
    account?.paused && make("span.mark", "Paused"),
  ];
  return make(
    "div",
    make("div.heading", make("h2", "The person now"), make("div.marks", marks)),
    account
      ? make("p.quiet", written(account.subject), ` · ${account.user_id} · joined `, moment(account.created_at))
      : make("p.quiet", userId),
    make("div.actions", SANCTIONS.map(control)),
    account && [make("h3", "Profile"), profile(account, remove)],
    make("h3", "Reports about them"),
    reports,
    make("h3", "What moderators did"),
    actions,
  );
}
