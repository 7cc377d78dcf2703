// The last batch run: its tiles on a map, its jobs, and the model that it ranked with.

import { request } from "./api.js";
import { $, make } from "./parts.js";

const UNITS_PER_DEGREE = 100;
const MARGIN = 70;
const ABOVE_CITY = 22;
const GOLDEN_ANGLE = 137.5; // keeps the hues of neighbouring tiles apart

const { areas, tiles, cities, counts, estimated, model, runs } = await request("GET", "/demo/batch");
const number = (value) => value.toLocaleString("en-GB");
const roughly = (value) => value.toLocaleString("en-GB", { maximumSignificantDigits: 2 });
const colour = (tile) => `oklch(0.75 0.16 ${10 + tile * GOLDEN_ANGLE})`;

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** Light one tile, or with null all of them. */
function highlight(tile, reading) {
  for (const area of areas) area.node.classList.toggle("dimmed", tile !== null && !area.tiles.includes(tile));
  if (reading) $("#reading").textContent = reading;
}

function drawMap() {
  const squeeze = Math.cos((cities[0].point[0] * Math.PI) / 180);
  const project = ([lat, lon]) => [lon * squeeze * UNITS_PER_DEGREE, -lat * UNITS_PER_DEGREE];
  const most = Math.log1p(Math.max(1, ...areas.map((area) => area.people)));
  for (const area of areas) {
    const points = area.outline.map(project).join(" ");
    const strength = 0.3 + (0.7 * Math.log1p(area.people)) / most;
    area.node = shape("polygon", { points, fill: colour(area.tiles[0]), "fill-opacity": strength });
    $("#map").append(area.node);
  }
  const labels = cities.map(({ name, point }) => {
    const [x, y] = project(point);
    return $("#map").appendChild(shape("text", { x, y: y - ABOVE_CITY }, name));
  });
  const { x, y, width, height } = $("#map").getBBox();
  $("#map").setAttribute("viewBox", [x - MARGIN, y - MARGIN, width + 2 * MARGIN, height + 2 * MARGIN]);
  new ResizeObserver(() => fitLabels(labels)).observe($("#map").parentElement);
  $("#map").onpointerdown = $("#map").onpointermove = readNearestArea;
  $("#map").onpointerleave = unlessTouched;
}

/** Labels keep their size on any screen. Of two that overlap, the larger city's stays. */
function fitLabels(labels) {
  $("#map").style.setProperty("--units-per-pixel", 1 / $("#map").getScreenCTM().a);
  const taken = [];
  for (const label of labels) {
    const a = label.getBoundingClientRect();
    const overlaps = taken.some((b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom);
    label.style.visibility = overlaps ? "hidden" : "";
    if (!overlaps) taken.push(a);
  }
}

/** A hexagon is far smaller than a finger. */
function readNearestArea({ clientX, clientY }) {
  const distances = areas.map(({ node }) => {
    const { x, y, width, height } = node.getBoundingClientRect();
    return Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY);
  });
  const area = areas[distances.indexOf(Math.min(...distances))];
  if (area) highlight(area.tiles[0], `This area is in tile ${area.tiles.join(", ")}. People: ${number(area.people)}.`);
}

function unlessTouched({ pointerType }) {
  if (pointerType === "mouse") highlight(null);
}

function bar(tag, label, share, detail, background = "") {
  const line = make("i");
  Object.assign(line.style, { width: `${100 * share}%`, background });
  return make(tag, make("span", label), line, make("small", detail));
}

function drawTiles() {
  const load = (tile) => tile.viewers * tile.candidates;
  tiles.sort((a, b) => load(b) - load(a));
  for (const tile of tiles) {
    const sizes = `${number(tile.viewers)} viewers × ${number(tile.candidates)} candidates`;
    const row = bar("button", `Tile ${tile.tile}`, load(tile) / load(tiles[0]), sizes, colour(tile.tile));
    row.onpointerenter = row.onfocus = () => highlight(tile.tile, `Tile ${tile.tile}: ${sizes}.`);
    row.onclick = () => $("#map").scrollIntoView({ block: "nearest" });
    row.onpointerleave = unlessTouched;
    $("#tiles").append(row);
  }
}

function drawRuns() {
  const longest = Math.max(...runs.map((run) => run.seconds));
  for (const { job, state, seconds, started_at } of runs) {
    const time = new Date(started_at).toLocaleTimeString("en-GB", { timeStyle: "short" });
    $("#runs").append(bar("p", job, seconds / longest, `${state} · ${seconds.toFixed(1)} s · ${time}`));
  }
}

function drawFigures() {
  const counted = (name) => (estimated.includes(name) ? `about ${roughly(counts[name])}` : number(counts[name]));
  const figures = {
    people: counted("profiles"),
    swipes: counted("swipes"),
    matches: counted("matches"),
    "model in service": model?.version ? `v${model.version}` : "none",
  };
  for (const [name, value] of Object.entries(figures)) {
    $("#figures").append(make("p", make("strong", value), name));
  }
}

drawMap();
drawTiles();
drawRuns();
drawFigures();
