/** The HTML inputs of a lab's controls. */

import { bisectCenter, range, sort } from "d3";
import { html } from "../dom";
import type { Value } from "../python/protocol";
import { moves } from "./moves";
import { allowed, parse, type Choice, type Control, type Slider, type Toggle } from "./spec";

export interface Input {
  element: HTMLElement;
  show(value: Value): void;
}

type Change = (value: Value) => void;
type Refuse = (reason: string) => void;

/** An edited slider may ask for steps so fine that listing them would hang the page. */
const MOST_STOPS = 10_000;

/** The values that a slider passes through. Its ends and its default are always among them. */
function stops({ kind, low, high, step, whole, default: start }: Slider): number[] {
  const grid =
    kind === "LogSlider"
      ? range(Math.log10(low), Math.log10(high), step).map((e) => +(10 ** e).toPrecision(2))
      : range(low, high, Math.max(step, (high - low) / MOST_STOPS)).map(
          (value) => +value.toFixed(12),
        );
  const inside = grid.map((v) => (whole ? Math.round(v) : v)).filter((v) => low < v && v < high);
  return sort(new Set([low, start, high, ...inside]));
}

function slider(control: Slider, id: string, change: Change, refuse: Refuse): Input {
  const { name, label } = control;
  const values = stops(control);
  const track = html("input", { type: "range", id, name, min: 0, max: values.length - 1 });
  const box = html("input", { type: "text", "aria-label": `${label}, exact value`, size: 7 });
  track.oninput = () => change(values[track.valueAsNumber]!);
  box.onchange = () => {
    const value = parse(control, box.value);
    if (value !== undefined) change(value);
    else refuse(`${label} cannot be “${box.value}”: it must be ${allowed(control)}.`);
  };
  return {
    element: html("div", { class: "omdp-slider" }, html("label", { for: id }, label), track, box),
    show(value) {
      track.valueAsNumber = bisectCenter(values, +value);
      track.ariaValueText = box.value = `${value}`;
    },
  };
}

function choice({ name, label, options }: Choice, id: string, change: Change): Input {
  const select = html("select", { id, name }, ...options.map((text) => new Option(text, text)));
  select.onchange = () => change(select.value);
  return {
    element: html("div", { class: "omdp-choice" }, html("label", { for: id }, label), select),
    show: (value) => (select.value = `${value}`),
  };
}

function toggle({ name, label }: Toggle, id: string, change: Change): Input {
  const box = html("input", { type: "checkbox", id, name });
  box.onchange = () => change(box.checked);
  return {
    element: html("div", { class: "omdp-toggle" }, box, html("label", { for: id }, label)),
    show: (value) => (box.checked = value === true),
  };
}

let made = 0;

export function input(control: Control, change: Change, refuse: Refuse): Input {
  const id = `omdp-input-${made++}`;
  if (control.kind === "Choice") return choice(control, id, change);
  if (control.kind === "Toggle") return toggle(control, id, change);
  if (control.kind === "Moves") return moves(control, id, change);
  return slider(control, id, change, refuse);
}
