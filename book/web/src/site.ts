/** The script of every page: it brings to life the figures and exercises that omdp_lib.view wrote. */

import { Figure } from "./chart/figure";
import { Exercise } from "./code/exercise";
import { Progress } from "./code/progress";
import { Lab } from "./lab/lab";
import { mendPage } from "./page";
import { Python } from "./python/client";

const files = document.querySelector<HTMLElement>("script[data-library]")!.dataset;
const beside = (file: string) => new URL(file, import.meta.url).href;

const worker = beside(files.worker!);
const runtime = {
  pyodide: beside("pyodide/"),
  stdlib: beside(files.stdlib!),
  numpy: beside(files.numpy!),
  library: beside(files.library!),
};

/** The interpreter of the book's own cells. */
export const python = new Python(worker, runtime, "python");

/** The interpreter of the reader's code. It loads only if the reader comes to write some. */
const reader = new Python(worker, runtime, "readerPython", 3000);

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
