/** A lab as omdp_lib.view.embed describes it, and the values that its controls allow. */

import type { Value, Values } from "../python/protocol";

interface Named {
  name: string;
  label: string;
  /** The values of other controls at which this one has no effect. */
  idle?: Record<string, Value[]>;
}

export interface Slider extends Named {
  kind: "Slider" | "LogSlider";
  low: number;
  high: number;
  default: number;
  step: number;
  whole: boolean;
}

export interface Choice extends Named {
  kind: "Choice";
  options: string[];
  default: string;
}

export interface Toggle extends Named {
  kind: "Toggle";
  default: boolean;
}

export interface Moves extends Named {
  kind: "Moves";
  actions: string[];
  rounds: number;
  default: string;
}

export type Control = Slider | Choice | Toggle | Moves;

export interface Controls {
  name: string;
  title: string;
  controls: Control[];
  seeded: boolean;
  maxSeed: number;
}

export interface LabSpec extends Controls {
  source: string;
}

/** The lab's controls, and its seed as if that were one. */
export function parameters({ controls, seeded, maxSeed }: Controls): Control[] {
  const range = { low: 0, high: maxSeed, default: 0, step: 1, whole: true };
  return seeded
    ? [...controls, { kind: "Slider", name: "seed", label: "Seed", ...range }]
    : controls;
}

export function defaults(lab: Controls): Values {
  return Object.fromEntries(parameters(lab).map((control) => [control.name, control.default]));
}

/** Those of `values` that the controls of `lab` allow. */
export function fitting(lab: Controls, values: Values): Values {
  const kept = parameters(lab).map((c) => [c.name, parse(c, `${values[c.name]}`)]);
  return Object.fromEntries(kept.filter(([, value]) => value !== undefined));
}

export function isIdle({ idle = {} }: Control, values: Values): boolean {
  return Object.entries(idle).some(([other, settings]) => settings.includes(values[other]!));
}

/** The rounds in the value of a `Moves` control, each a list of rewards such as "1,0.5". */
export const rounds = (text: string) => (text ? text.split(";") : []);

function areMoves({ actions, rounds: most }: Moves, text: string): boolean {
  const played = rounds(text).map((round) => round.split(","));
  const isReward = (reward: string) => /^\d(\.\d+)?$/.test(reward) && +reward <= 1;
  return (
    played.length <= most && played.every((r) => r.length === actions.length && r.every(isReward))
  );
}

/** The number in `text`, whose thousands may be set apart, as in "3,000". Otherwise NaN. */
function number(text: string): number {
  const signed = text.trim().replace("−", "-");
  const grouped = /^-?[1-9]\d{0,2}([,_\s]\d{3})+(\.\d*)?$/.test(signed);
  return signed ? Number(grouped ? signed.replace(/[,_\s]/g, "") : signed) : NaN;
}

/** The value that `text` names, or undefined if the control does not allow it. */
export function parse(control: Control, text: string): Value | undefined {
  if (control.kind === "Choice") return control.options.find((option) => option === text);
  if (control.kind === "Toggle") return [true, false].find((value) => `${value}` === text);
  if (control.kind === "Moves") return areMoves(control, text) ? text : undefined;
  const value = number(text);
  const inRange = control.low <= value && value <= control.high;
  return inRange && (!control.whole || Number.isInteger(value)) ? value : undefined;
}

/** What `parse` accepts, in words. */
export function allowed(control: Control): string {
  if (control.kind === "Choice") return `one of ${control.options.join(", ")}`;
  if (control.kind === "Toggle") return "true or false";
  if (control.kind === "Moves") {
    return `at most ${control.rounds} rounds of ${control.actions.length} rewards from 0 to 1`;
  }
  return `a ${control.whole ? "whole " : ""}number from ${control.low} to ${control.high}`;
}
