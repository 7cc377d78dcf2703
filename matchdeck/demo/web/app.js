// Pick a demo person, or be the one named in the address. Each tab can be someone else.

import { Api, request } from "./api.js";
import { $, element, poster, toast } from "./dom.js";
import { Session } from "./session.js";

const PLURALS = { woman: "women", man: "men", nonbinary: "non-binary people" };

addEventListener("unhandledrejection", ({ reason }) => toast(reason.message));

async function showPicker() {
  const people = await request("GET", "/demo/people");
  const posters = people.map((person) => {
    const sought = person.interested_in.length === 3 ? "everyone" : person.interested_in.map((g) => PLURALS[g]).join(" and ");
    return poster("a", { href: `/?as=${person.user_id}` }, person, element("p", {}, `Into ${sought}`));
  });
  $("#cast").replaceChildren(...posters);
  $("#picker").hidden = false;
}

async function signIn(userId, matchId) {
  const { token } = await request("POST", "/demo/tokens", { user_id: userId }).catch((error) => {
    showPicker();
    throw error;
  });
  const api = new Api(token);
  await new Session(api, await api.call("GET", "/profile")).start(matchId);
}

const address = new URLSearchParams(location.search);
if (address.has("as")) signIn(address.get("as"), address.get("match"));
else showPicker();
