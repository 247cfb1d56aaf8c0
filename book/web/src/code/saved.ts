/** A reader's work on one cell, as this browser's local storage keeps it. */

import type { Verdict } from "../python/protocol";

const FORMAT = 2;

export interface Version {
  code: string;
  /** When it was set aside, in milliseconds since 1970. Format 1 did not say. */
  time?: number;
}

export interface Checked {
  code: string;
  verdict: Verdict;
}

export interface Work {
  code: string;
  /** The book's text of the cell when the edit was made. */
  original: string;
  /** The versions that were set aside, the latest first. */
  earlier: Version[];
  /** The latest check of an exercise, and then the latest that passed, if that is another. */
  checked: Checked[];
}

export const key = (path: string, cell: string) => `omdp:${path}#${cell}`;

export const passed = ({ verdict }: Checked) => verdict.state === "passed";

/** The text under `key`, or null if there is none or storage is turned off. */
export function read(key: string): string | null {
  try {
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}

/** The work in `text`, of either format, or undefined if it holds none. */
export function parse(text: string | null): Work | undefined {
  try {
    const {
      code,
      original,
      discarded,
      earlier = [{ code: discarded }],
      checked = [],
    } = JSON.parse(text!);
    if (typeof code !== "string") return;
    return {
      code,
      original,
      earlier: earlier.filter((version: Version) => typeof version.code === "string"),
      checked: checked.filter((check: Checked) => Array.isArray(check.verdict?.findings)),
    };
  } catch {
    return;
  }
}

/** Return whether the browser kept it. */
export function write(key: string, work: Work): boolean {
  const untouched = work.code === work.original && !work.earlier.length && !work.checked.length;
  try {
    if (untouched) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify({ format: FORMAT, ...work }));
    return true;
  } catch {
    return false;
  }
}

/** Call `look` whenever another tab may have written. A page in the back cache hears nothing. */
export function watch(look: () => void): void {
  addEventListener("storage", look);
  addEventListener("pageshow", look);
}
