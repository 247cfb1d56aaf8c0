/** Typesetting of what is added to a page after it has loaded. */

declare const MathJax: {
  startup: { promise: Promise<void> };
  typesetPromise(elements: Element[]): Promise<void>;
};

/** Settles once the formulas that the page came with are typeset. */
export const pageTypeset = new Promise((loaded) => addEventListener("load", loaded)).then(
  () => MathJax.startup.promise,
);

/** MathJax takes one job at a time. */
let latest = pageTypeset;

/** Typeset the formulas in `element`, which must be on the page. */
export function typeset(element: Element): Promise<void> {
  const job = () => MathJax.typesetPromise([element]);
  return (latest = latest.then(job, job));
}
