// What a person shows: in a report's evidence, or on their profile now.

import { make, passage, written } from "./dom.js";

export function photo({ url }, description) {
  const image = Object.assign(make("img"), { src: url, alt: description });
  return Object.assign(make("a", image), { href: url, target: "_blank" });
}

/** The app's own attributes, under the names that it gave them. */
function facts(attributes, remove) {
  const pairs = Object.entries(attributes).map(([name, value]) => [
    make("dt", name),
    make("dd.heading", passage([value].flat().join(", ")), remove?.(name)),
  ]);
  return pairs.length > 0 && make("dl", pairs.flat());
}

/** `remove` may have a function for each part, which gives the button that removes it. */
export function profile(shown, remove = {}) {
  const photos = shown.photos.map((one, place) =>
    make("li", photo(one, `Photo ${place + 1}`), remove.photo?.(one, place + 1)),
  );
  return make(
    "div.profile",
    make("div.heading", make("h4", written(shown.name), `, ${shown.age}`), remove.name?.()),
    photos.length > 0 && make("ul.photos", photos),
    shown.bio && make("div.heading", passage(shown.bio), remove.bio?.()),
    make("ul.tags", shown.interests.map((interest) => make("li", written(interest)))),
    facts(shown.attributes, remove.attribute),
  );
}
