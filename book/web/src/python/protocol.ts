/** The messages between a page and its worker. */

import type { Chart } from "../chart/types";
import type { Controls } from "../lab/spec";

export type Value = number | string | boolean;
export type Values = Record<string, Value>;

/** The addresses from which the worker loads Python. */
export interface Runtime {
  pyodide: string;
  stdlib: string;
  numpy: string;
  library: string;
}

/** The text of any cell that ends in a lab, a chart or a verdict, and the controls' values. */
export interface Job {
  source: string;
  values: Values;
  /** Set for a cell that was just edited: see omdp_lib.view.browser.run. */
  fresh?: boolean;
}

/** `mayLoop` is set for an interpreter whose code may never end. */
export type Request =
  ({ kind: "load"; mayLoop: boolean } & Runtime) | ({ kind: "run" } & Job) | { kind: "abandon" };

export interface Progress {
  kind: "progress";
  fraction?: number;
  chart?: Chart;
}

/** What a job says while it runs. */
export type Report =
  | Progress
  | { kind: "printed"; text: string }
  | { kind: "controls"; lab: Controls; values: Values };

/** As omdp_lib.view.verdict describes it. */
export interface Verdict {
  name: string;
  state: string;
  summary: string;
  findings: { wants: string; state: string; sign: string; message: string; line: number | null }[];
}

/** How a job ends: what omdp_lib.view.browser.run returns. */
export type Outcome =
  | { kind: "chart"; chart: Chart }
  | { kind: "verdict"; verdict: Verdict }
  | { kind: "error"; message: string; traceback?: string; line?: number | null }
  | { kind: "abandoned" };

export type Reply = { kind: "ready" } | { kind: "crashed"; message: string } | Report | Outcome;
