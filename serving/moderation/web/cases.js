// One entry of the queue: its evidence, and the two ways to settle it.

import { button, make, moment, passage, written } from "./dom.js";
import { photo, profile } from "./profile.js";
import { admin } from "./session.js";

function quoted({ sender, text, sent_at, status }) {
  const who = sender === "reported" ? "Reported person" : "Reporter";
  const note = make("p.quiet", `${who} · `, moment(sent_at), status !== "delivered" && ` · ${status}`);
  return make(`li.${sender}`, note, passage(text));
}

export function evidence({ details, evidence }) {
  return [
    details && [make("h3", "The reporter says"), passage(details)],
    make("h3", "The profile at the time"),
    evidence.age ? profile(evidence) : make("p.quiet", "The account had been deleted."),
    evidence.sent_cards.flatMap((card) => [make("h3", "As sent with a super like"), profile(card)]),
    evidence.messages.length > 0 && [
      make("h3", "Their conversation"),
      make("ol.messages", evidence.messages.map(quoted)),
    ],
  ].flat();
}

/** What was held is either released or rejected. */
const review = (path) => [
  ["Release", "Released.", () => admin("POST", `${path}/release`)],
  ["Reject", "Rejected.", () => admin("POST", `${path}/reject`)],
];

// For each kind: its title, what to show, and its verdicts as [label, outcome, call], mild first.
const KINDS = {
  report: ({ report, grave }) => {
    const resolve = (resolution) => () =>
      admin("POST", `/reports/${report.report_id}/resolve`, { resolution });
    const verdicts = [
      ["Dismiss", "Dismissed.", resolve("dismissed")],
      grave
        ? ["Uphold and suspend", "Upheld, and suspended.", resolve("upheld")]
        : ["Uphold", "Upheld.", resolve("upheld")],
    ];
    return { title: "Report", body: () => evidence(report), verdicts };
  },
  message: ({ message }) => ({
    title: "Held message",
    body: () => [make("h3", "Not yet delivered"), passage(message.text)],
    verdicts: review(`/held-messages/${message.match_id}/${message.seq}`),
  }),
  content: ({ content }) => ({
    title: `Held ${content.field}`,
    body: () => [
      make("h3", "Not yet shown"),
      content.photo ? photo(content.photo, "The held photo") : passage(content.text),
    ],
    verdicts: review(`/held-content/${content.content_id}`),
  }),
};

const graveMark = (entry) => entry.grave && make("span.mark.bad", "Grave");

export function summary(entry) {
  const { title } = KINDS[entry.kind](entry);
  return [
    make("span.heading", make("strong", title), graveMark(entry)),
    make("span.reason", written(entry.reason)),
    make("span.quiet", moment(entry.since)),
  ];
}

/** `settled(outcome)` is called once the entry has left the queue. */
export function caseView(entry, settled) {
  const { title, body, verdicts } = KINDS[entry.kind](entry);
  const buttons = verdicts.map(([label, outcome, call], place) => {
    const settle = async () => {
      try {
        await call();
      } catch (error) {
        if (error.status !== 404) throw error;
        return settled("That was no longer waiting.");
      }
      return settled(outcome);
    };
    return button(label, settle, [{ key: "d" }, { key: "u", style: "main" }][place]);
  });
  return make(
    "div",
    make("div.heading", make("h2", `${title}: `, written(entry.reason)), graveMark(entry)),
    make("p.quiet", moment(entry.since)),
    make("div.actions", buttons),
    body(),
  );
}
