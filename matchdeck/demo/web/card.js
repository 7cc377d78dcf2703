// One card of the deck: its face, and how it moves.

import { answersOf, chips, icon, make, named, passage, poster } from "./parts.js";

const DRAG_TO_DECIDE = 110; // px
const EXITS = { pass: [-700, 40], like: [700, 40], super: [0, -900] };
const EXIT_MS = 400;

export function face(card, { onDecide, onOpen }) {
  const node = poster(
    "article.card",
    card,
    make("p.distance", `${card.distance_km} km away`, card.active_lately && " · Active lately"),
    card.bio && make("div.bio", passage(card.bio)),
    make("div.chips", chips(card.common_interests, ".shared"), chips(answersOf(card).short)),
  );
  node.dataset.id = card.user_id;
  node.append(
    corners(card, onOpen),
    make("b.stamp.yes", { ariaHidden: true }, "Like"),
    make("b.stamp.no", { ariaHidden: true }, "Pass"),
  );
  node.onpointerdown = (start) => {
    if (start.button === 0 && !start.target.closest("button")) drag(node, start, onDecide);
  };
  return node;
}

/** What lies over the top of a portrait: a super like, and the way to see more. */
export function corners(card, onclick) {
  return make(
    "div.corners",
    card.super_like && make("b.super", icon("star"), "Super like"),
    make("button.more", { ariaLabel: `More about ${named(card)}`, onclick }, icon("dots")),
  );
}

export function flyAway(node, decision) {
  node.onpointermove = node.onpointerup = node.onpointercancel = null;
  node.classList.add("leaving");
  node.inert = true;
  place(node, ...EXITS[decision]);
  setTimeout(() => node.remove(), EXIT_MS);
}

function drag(node, start, onDecide) {
  const offset = (event) => [event.clientX - start.clientX, event.clientY - start.clientY];
  node.setPointerCapture(start.pointerId);
  node.classList.add("held");
  node.onpointermove = (event) => place(node, ...offset(event));
  node.onpointerup = node.onpointercancel = (event) => {
    node.onpointermove = node.onpointerup = node.onpointercancel = null;
    node.classList.remove("held");
    place(node, 0, 0);
    const [x, y] = event.type === "pointerup" ? offset(event) : [0, 0];
    if (Math.abs(x) > DRAG_TO_DECIDE) onDecide(x > 0 ? "like" : "pass");
    else if (y < -1.5 * DRAG_TO_DECIDE) onDecide("super");
  };
}

function place(node, x, y) {
  node.style.translate = `${x}px ${y}px`;
  node.style.rotate = `${x / 22}deg`;
  node.style.setProperty("--lean", x / DRAG_TO_DECIDE);
}
