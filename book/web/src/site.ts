/** The script of every page: it brings to life the figures and exercises that omdp_lib.view wrote. */

import { Figure } from "./chart/figure";
import { Exercise } from "./code/exercise";
import { Progress } from "./code/progress";
import { Lab } from "./lab/lab";
import { mendPage } from "./page";
import { Python } from "./python/client";

const { numpy, library, worker } = document.querySelector<HTMLElement>("script[data-library]")!
  .dataset as Record<"numpy" | "library" | "worker", string>;
const beside = (file: string) => new URL(file, import.meta.url).href;

const runtime = { pyodide: beside("pyodide/"), numpy: beside(numpy), library: beside(library) };

/** The interpreter of the book's own cells. */
export const python = new Python(beside(worker), runtime, "python");

/** The interpreter of the reader's code. It loads only if the reader comes to write some. */
const reader = new Python(beside(worker), runtime, "readerPython", 3000);

for (const element of document.querySelectorAll<HTMLElement>("figure[data-chart]")) {
  const figure = new Figure(element);
  if (element.dataset.lab)
    new Lab(JSON.parse(element.dataset.lab), figure, { book: python, reader });
}
const progress = new Progress(beside("exercises.json"));
for (const verdict of document.querySelectorAll<HTMLElement>("[data-exercise]")) {
  new Exercise(verdict, reader, progress);
}
mendPage();
