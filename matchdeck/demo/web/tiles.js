// The last batch run: its tiles on a map, its jobs, and the model that it ranked with.

import { request } from "./api.js";
import { $, element } from "./dom.js";

const UNITS_PER_DEGREE = 100;
const MARGIN = 30;
const GOLDEN_ANGLE = 137.5; // keeps the hues of neighbouring tiles apart

const { areas, tiles, cities, counts, model, runs } = await request("GET", "/demo/batch");
const number = (value) => value.toLocaleString("en-GB");
const colour = (tile) => `oklch(0.75 0.16 ${10 + tile * GOLDEN_ANGLE})`;

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function drawMap() {
  const squeeze = Math.cos((cities[0].point[0] * Math.PI) / 180);
  const project = ([lat, lon]) => [lon * squeeze * UNITS_PER_DEGREE, -lat * UNITS_PER_DEGREE];
  const most = Math.log1p(Math.max(1, ...areas.map((area) => area.people)));
  for (const area of areas) {
    const points = area.outline.map(project).join(" ");
    const strength = 0.3 + (0.7 * Math.log1p(area.people)) / most;
    const title = shape("title", {}, `${number(area.people)} people, in tile ${area.tiles.join(", ")}`);
    area.node = shape("polygon", { points, fill: colour(area.tiles[0]), "fill-opacity": strength }, title);
    $("#map").append(area.node);
  }
  for (const { name, point } of cities) {
    const [x, y] = project(point);
    $("#map").append(shape("text", { x: x + 16, y: y - 14 }, name));
  }
  const { x, y, width, height } = $("#map").getBBox();
  $("#map").setAttribute("viewBox", [x - MARGIN, y - MARGIN, width + 2 * MARGIN, height + 2 * MARGIN]);
}

function bar(label, share, detail, background = "") {
  const line = element("i");
  Object.assign(line.style, { width: `${100 * share}%`, background });
  return element("p", {}, element("span", {}, label), line, element("small", {}, detail));
}

function drawTiles() {
  const load = (tile) => tile.viewers * tile.candidates;
  const highlight = (tile) => {
    for (const area of areas) area.node.classList.toggle("dimmed", tile !== null && !area.tiles.includes(tile));
  };
  tiles.sort((a, b) => load(b) - load(a));
  for (const tile of tiles) {
    const sizes = `${number(tile.viewers)} viewers × ${number(tile.candidates)} candidates`;
    const row = bar(`Tile ${tile.tile}`, load(tile) / load(tiles[0]), sizes, colour(tile.tile));
    row.onpointerenter = () => highlight(tile.tile);
    row.onpointerleave = () => highlight(null);
    $("#tiles").append(row);
  }
}

function drawRuns() {
  const longest = Math.max(...runs.map((run) => run.seconds));
  for (const { job, state, seconds, started_at } of runs) {
    const time = new Date(started_at).toLocaleTimeString("en-GB", { timeStyle: "short" });
    $("#runs").append(bar(job, seconds / longest, `${state} · ${seconds.toFixed(1)} s · ${time}`));
  }
}

function drawFigures() {
  const figures = {
    people: number(counts.profiles),
    swipes: number(counts.swipes),
    matches: number(counts.matches),
    "model in service": model?.version ? `v${model.version}` : "none",
  };
  for (const [name, value] of Object.entries(figures)) {
    $("#figures").append(element("p", {}, element("strong", {}, value), name));
  }
}

drawMap();
drawTiles();
drawRuns();
drawFigures();
