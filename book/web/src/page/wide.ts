/** Content wider than the page: a formula in the text breaks into lines, and all else scrolls. */

import { html } from "../dom";
import { pageTypeset } from "./math";

const BOXES =
  "div.math mjx-container, .omdp-term, .highlight pre, .cell_output .output, .output div:has(> table)";

/** Pixels by which a slanted letter may overhang its box, though nothing is cut off. */
const OVERHANG = 3;

/** MathJax never breaks a formula. Cut it into terms where TeX would: after a relation or a sum. */
function allowBreaks(formula: HTMLElement): void {
  // \displaystyle wraps all of a formula in one element.
  const row = formula.querySelector(":scope > mjx-mstyle:only-child") ?? formula;
  const terms: HTMLElement[] = [];
  let previous: Element | undefined;
  for (const part of [...row.children]) {
    const spaced = Number(part.getAttribute("space")) >= 3;
    if (!previous || (spaced && previous.matches("mjx-mo[space]"))) {
      terms.push(html("span", { class: "omdp-term" }));
    }
    terms.at(-1)!.append(part);
    previous = part;
  }
  row.append(...terms);
  formula.closest("span.math")!.classList.add("omdp-broken");
}

/** Make what is in `root` fit. A box that scrolls takes focus, so that arrow keys can scroll it. */
export function fit(root: Element): void {
  const inline = root.querySelectorAll<HTMLElement>("span.math:not(.omdp-broken) mjx-math");
  const overflows = (formula: HTMLElement) =>
    formula.offsetWidth > formula.closest("span.math")!.clientWidth + 1;
  [...inline].filter(overflows).forEach(allowBreaks);

  const marked = [...root.querySelectorAll<HTMLElement>(".omdp-wide")];
  for (const box of marked) box.classList.remove("omdp-wide");
  const scrolls = (box: HTMLElement) =>
    box.scrollWidth > box.clientWidth + OVERHANG &&
    (box.matches(".omdp-term") || getComputedStyle(box).overflowX !== "visible");
  const wide = [...root.querySelectorAll<HTMLElement>(BOXES)].filter(scrolls);
  for (const box of marked) if (!wide.includes(box)) box.removeAttribute("tabindex");
  for (const box of wide) {
    box.classList.add("omdp-wide");
    box.tabIndex = 0;
  }
}

export function fitWideContent(): void {
  const refit = () => requestAnimationFrame(() => fit(document.body));
  new ResizeObserver(refit).observe(document.body);
  pageTypeset.then(() => document.fonts.ready).then(refit);
}
