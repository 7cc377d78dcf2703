// Your own settings: plan, preferences and filters, profile, and blocks.

import { request } from "./api.js";
import { allowance } from "./deck.js";
import { annotate, field, fieldsOf, group, showRefusal } from "./fields.js";
import { $, labelFor, make, pill, written } from "./parts.js";
import { allPages } from "./protocol.js";

export class Profile {
  #schemas = null;

  constructor(session) {
    this.session = session;
    $("#paused").onchange = ({ target }) => {
      const saved = this.#save("/profile/visibility", { paused: target.checked });
      saved.finally(() => (target.checked = session.me.paused));
    };
  }

  /** A form with changes that are not saved is left as it is. */
  async open() {
    const { api } = this.session;
    this.#schemas ??= (await api.persist(() => request("GET", "/openapi.json"))).components.schemas;
    this.session.setProfile(await api.call("GET", "/profile"));
    $("#paused").checked = this.session.me.paused;
    if (!$("#preferences").dataset.edited) this.#drawPreferences();
    if (!$("#details").dataset.edited) this.#drawDetails();
    await this.#drawBlocks();
  }

  drawPlan() {
    const { plan } = this.session;
    const has = (is, feature) => `${is ? "✓" : "✗"} ${feature}`;
    $("#plan-name").textContent = `${labelFor(plan.plan)} plan`;
    $("#plan").textContent = [allowance(plan), has(plan.undo, "Undo"), has(plan.see_likes, "See who likes you")].join("\n");
  }

  #drawPreferences() {
    const { Preferences, FiltersIn } = this.#schemas;
    const now = this.session.me.preferences;
    const own = (name, label) => field(name, Preferences.properties[name], now[name], { label, required: true });
    const { age_min: min, age_max: max } = Preferences.properties;
    const ages = { type: "object", properties: { min, max } };
    const fields = group({
      interested_in: own("interested_in", "Interested in"),
      age: field("age", ages, { min: now.age_min, max: now.age_max }, { required: true }),
      max_distance_km: own("max_distance_km", "Distance (km)"),
      required_interests: own("required_interests", "Interests they must have"),
      filters: fieldsOf(FiltersIn, now.filters),
    });
    this.#fill($("#preferences"), fields, async ({ age, ...rest }) => {
      await this.#save("/profile/preferences", { ...rest, age_min: age.min, age_max: age.max });
      this.#drawPreferences();
    });
  }

  #drawDetails() {
    const { ProfileIn, GenderIn, AttributesIn } = this.#schemas;
    const { me } = this.session;
    const own = (name, options) => field(name, ProfileIn.properties[name], me[name], options);
    const fields = group({
      name: own("name", { required: true }),
      gender: field("gender", GenderIn, me.gender, { required: true }),
      bio: own("bio"),
      interests: own("interests"),
      attributes: fieldsOf(AttributesIn, me.attributes),
    });
    this.#fill($("#details"), fields, async (values) => {
      await this.#save("/profile", { ...this.session.me, ...values });
      this.#drawDetails();
    });
    const note = "Waiting for a moderator. Others do not see it yet.";
    for (const path of me.held) annotate($("#details"), path.split(".").at(-1), note, "held");
  }

  #fill(form, fields, save) {
    const result = form.querySelector("output");
    form.querySelector(".fields").replaceWith(fields.node);
    delete form.dataset.edited;
    form.oninput = () => {
      form.dataset.edited = true;
      result.value = "";
    };
    form.onsubmit = async (event) => {
      event.preventDefault();
      for (const note of form.querySelectorAll(".error")) note.remove();
      result.value = "Saving…";
      try {
        await save(fields.read());
        result.value = "Saved.";
      } catch (problem) {
        showRefusal(form, problem);
      }
    };
  }

  async #save(path, body) {
    this.session.setProfile(await this.session.api.send("PUT", path, body));
    this.session.deck.restart();
  }

  async #drawBlocks() {
    const { api } = this.session;
    const blocks = (await allPages(api, "/blocks")).flatMap((page) => page.blocks);
    const rows = blocks.map(({ user_id, name }) => {
      const unblock = () => api.call("DELETE", `/users/${user_id}/block`).then(() => this.#drawBlocks());
      return make("p", written(name || "Someone"), pill("Unblock", unblock));
    });
    $("#blocks").replaceChildren(...(rows.length ? rows : [make("p.quiet", "Nobody.")]));
  }
}
