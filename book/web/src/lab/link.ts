/** A lab's settings in the page's address: `?lab.parameter=value`. It never carries code. */

import type { Values } from "../python/protocol";
import { allowed, parameters, parse, type LabSpec } from "./spec";

export const anchor = (lab: LabSpec) => `lab-${lab.name}`;

/** The settings in this page's address, and a sentence on each that the lab does not allow. */
export function readLink(lab: LabSpec): { values: Values; refused: string[] } {
  const values: Values = {};
  const refused = [];
  for (const [key, text] of new URLSearchParams(location.search)) {
    if (!key.startsWith(`${lab.name}.`)) continue;
    const name = key.slice(lab.name.length + 1);
    const control = parameters(lab).find((control) => control.name === name);
    const value = control && parse(control, text);
    const reason = control ? `it must be ${allowed(control)}` : "this lab has no such setting";
    if (value !== undefined) values[name] = value;
    else
      refused.push(
        `The link's setting “${`${name} = ${text}`.slice(0, 60)}” was ignored: ${reason}.`,
      );
  }
  return { values, refused };
}

/** Milliseconds between changes of the address. Safari allows 100 in 30 seconds. */
const PAUSE = 350;

/** The settings that the address should have, by the name of their lab. */
const settings = new Map<string, Values>();
let pause: number | undefined;

/** This page's address, with the labs' settings as they are now. */
function address(): URL {
  const url = new URL(location.href);
  const others = [...url.searchParams].filter(([key]) => !settings.has(key.split(".")[0]!));
  const own = [...settings].flatMap(([lab, values]) =>
    Object.entries(values).map(([name, value]) => [`${lab}.${name}`, `${value}`]),
  );
  url.search = new URLSearchParams([...others, ...own]).toString();
  return url;
}

/** Bring the address up to date: at once, or at the end of the pause after its last change. */
function follow(): void {
  const url = address();
  if (pause || url.href === location.href) return;
  history.replaceState(history.state, "", url);
  pause = window.setTimeout(() => {
    pause = undefined;
    follow();
  }, PAUSE);
}

// Going back from a place on this page brings up the address of an earlier time.
addEventListener("popstate", follow);

/** Keep `values` in the address, as the settings of `lab`. */
export function writeLink(lab: LabSpec, values: Values): void {
  settings.set(lab.name, values);
  follow();
}

/** Point the address at `lab`, and return it. */
export function pointAt(lab: LabSpec): string {
  const url = address();
  url.hash = anchor(lab);
  history.replaceState(history.state, "", url);
  return url.href;
}
