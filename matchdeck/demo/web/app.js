// Pick a demo person, or be the one named in the address. Each tab can be someone else.

import { Api, Problem, request } from "./api.js";
import { $, count, make, poster, toast } from "./parts.js";
import { Outbox } from "./protocol.js";
import { Session } from "./session.js";

const PLURALS = { woman: "women", man: "men", nonbinary: "non-binary people" };

addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Problem)) return;
  event.preventDefault();
  toast(event.reason.code === "not_found" ? "That is no longer available." : event.reason.message);
});

async function showPicker() {
  const posters = (await request("GET", "/demo/people")).map((person) => {
    const { interested_in: genders, user_id, is_free } = person;
    const sought = genders.length === 3 ? "everyone" : genders.map((gender) => PLURALS[gender]).join(" and ");
    const node = poster("a", person, make("p", `Into ${sought}`), is_free && make("p", "On the free plan"));
    return Object.assign(node, { href: `/?as=${user_id}` });
  });
  $("#cast").replaceChildren(...posters);
  $("#picker").hidden = false;
}

/** The notice stays for as long as the trouble does. */
function drawNotice(api, outbox) {
  const waiting = outbox.pending.length;
  const saved = waiting ? ` ${count(waiting, "action")} saved here will be sent when it answers.` : "";
  $("#notice").textContent = api.lockout?.message ?? (api.isWaiting ? `Waiting for the server.${saved}` : "");
}

async function signIn(userId) {
  const newToken = async () => (await request("POST", "/demo/tokens", { user_id: userId })).token;
  const api = new Api(location.origin, newToken);
  const outbox = new Outbox(api, localStorage, userId);
  api.onStateChange = outbox.onChange = () => drawNotice(api, outbox);
  try {
    new Session(api, outbox, await api.call("GET", "/profile")).start();
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    toast("You cannot be that person. Pick another.");
    await showPicker();
  }
}

const userId = new URLSearchParams(location.search).get("as");
if (userId) signIn(userId);
else showPicker();
