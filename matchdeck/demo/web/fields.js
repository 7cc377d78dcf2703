// Form fields made from the schemas in /openapi.json, so that they follow the app file.

import { labelFor, make } from "./parts.js";

/** A field is `{node, read}`. `read()` gives its value, or undefined for a blank. */
export function field(name, schema, value, { label = labelFor(name), required = false } = {}) {
  const { nodes, read, isGroup } = control(schema, value, required);
  const node = make(isGroup ? "fieldset.field" : "label.field", make(isGroup ? "legend" : "span", label), nodes);
  node.dataset.name = name;
  return { node, read };
}

/** A field for each property of an object. */
export function fieldsOf({ properties }, values) {
  const fields = Object.entries(properties).map(([name, schema]) => [name, field(name, schema, values[name])]);
  return group(Object.fromEntries(fields));
}

/** Fields by name, as one field that reads as an object. */
export function group(fields) {
  const entries = Object.entries(fields);
  return {
    node: make("div.fields", entries.map(([, each]) => each.node)),
    read: () => Object.fromEntries(entries.map(([name, each]) => [name, each.read()])),
  };
}

function control(schema, value, required) {
  if (schema.enum) return oneOf(schema.enum.map((option) => [option, option]), value, required);
  if (schema.type === "boolean") return oneOf([[true, "yes"], [false, "no"]], value, required);
  if (schema.type === "array") return schema.items.enum ? anyOf(schema.items.enum, value ?? []) : words(value);
  if (schema.type === "object") return range(schema.properties, value ?? {}, required);
  return schema.type === "string" ? text(schema, value, required) : number(schema, value, required);
}

/** A person may keep an option that the app has since retired. */
function oneOf(options, value, required) {
  if (value !== undefined && !options.some(([option]) => option === value)) options.push([value, value]);
  if (!required) options.unshift([undefined, "–"]);
  const select = make("select", options.map(([option, label]) => make("option", { selected: option === value }, label)));
  return { nodes: [select], read: () => options[select.selectedIndex][0] };
}

function anyOf(options, chosen) {
  const boxes = [...new Set([...options, ...chosen])].map((value) =>
    make("input", { type: "checkbox", value, checked: chosen.includes(value) }),
  );
  return {
    nodes: boxes.map((box) => make("label.chip", box, box.value)),
    read: () => boxes.filter((box) => box.checked).map((box) => box.value),
    isGroup: true,
  };
}

function words(value) {
  const input = make("input", { value: value.join(", "), dir: "auto", placeholder: "With commas between them" });
  return { nodes: [input], read: () => input.value.split(",").map((word) => word.trim()).filter(Boolean) };
}

function text({ maxLength }, value, required) {
  const input = make(maxLength > 100 ? "textarea" : "input", { value: value ?? "", maxLength, required, dir: "auto" });
  return { nodes: [input], read: () => input.value || undefined };
}

function number({ type, minimum: min, maximum: max }, value, required) {
  const step = type === "integer" ? 1 : "any";
  const input = make("input", { type: "number", min, max, step, required, value: value ?? "" });
  return { nodes: [input], read: () => (input.value ? input.valueAsNumber : undefined) };
}

function range(schemas, value, required) {
  const [min, max] = ["min", "max"].map((end) => number(schemas[end], value[end], required));
  const [[from], [to]] = [min.nodes, max.nodes];
  [from.ariaLabel, to.ariaLabel] = ["From", "To"];
  from.oninput = to.oninput = () => to.setCustomValidity(min.read() > max.read() ? "Put the lower number first." : "");
  return { nodes: [from, "to", to], read: () => ({ min: min.read(), max: max.read() }), isGroup: true };
}

/** Put a note under the field of this name. False if the form has none. */
export function annotate(form, name, note, style) {
  const node = [...form.querySelectorAll(".field")].find((each) => each.dataset.name === name);
  node?.append(make(`small.${style}`, note));
  return Boolean(node);
}

/** Say why a form was refused. A 422's detail is the field's path, a colon, and the rule. */
export function showRefusal(form, problem) {
  const [, path, rule] = (problem.code === "invalid_request" && problem.message.match(/^(\S+): (.*)/)) || [];
  const sentence = rule ? labelFor(rule.replace("Value error, ", "")) : problem.message;
  const note = sentence.startsWith("List should have at least") ? "Choose at least one." : sentence;
  const isPlaced = path?.split(".").some((name) => annotate(form, name, note, "error"));
  form.querySelector("output").value = isPlaced ? "Not saved. See the note above." : note;
}
