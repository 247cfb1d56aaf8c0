/** A coding exercise: its cell in an editor, and the verdict of the library's checks. */

import { html, land, whenNear } from "../dom";
import { Status } from "../lab/status";
import type { News, Python } from "../python/client";
import type { Job, Verdict } from "../python/protocol";
import { Draft } from "./draft";
import { anchor, type Progress } from "./progress";
import { passed } from "./saved";
import { Workbench } from "./workbench";

/** As omdp_lib.view.verdict describes it. */
interface Spec {
  name: string;
  title: string;
  source: string;
  /** The verdict on the starter. */
  verdict: Verdict;
}

const NO_VERDICT = "Nothing was checked: the cell needs its call of om.exercise.";

/** How long a check may run before the page suspects an endless loop, in milliseconds. */
const PATIENCE = 8000;

const SLOW =
  "This is taking longer than a right answer does. If a loop of yours waits for a condition " +
  "that never comes, press Stop and limit its number of passes: the checks can then say " +
  "what is wrong.";

function shown({ state, summary, findings }: Verdict): HTMLElement[] {
  const items = findings.map(({ state, sign, wants, message }) => {
    const mark = html("span", { role: "img", "aria-label": state }, sign);
    return html("li", { "data-state": state }, mark, ` ${wants}`, html("div", {}, message));
  });
  return [
    html("p", { "data-state": state }, html("strong", {}, summary)),
    html("ul", {}, ...items),
  ];
}

export class Exercise {
  private readonly status: Status;
  private readonly draft: Draft;
  private readonly bench: Workbench;
  private readonly opening: Verdict;
  private latest?: Job;
  private timer?: number;
  private drawn = "";

  /** `verdict` holds the verdict on the starter, which the build wrote. */
  constructor(
    private readonly verdict: HTMLElement,
    private readonly python: Python,
    progress: Progress,
  ) {
    const { name, title, source, verdict: opening }: Spec = JSON.parse(verdict.dataset.exercise!);
    const id = anchor(name);
    const root = html("div", { id, class: "omdp-exercise tex2jax_ignore mathjax_ignore" });
    this.status = new Status(root);
    this.opening = opening;
    this.draft = new Draft(id, source);
    this.bench = new Workbench(
      { title, verb: "Check", run: () => this.check(), stop: () => python.stop(this) },
      this.draft,
      python,
    );
    this.bench.toolbar.append(this.status.line);
    this.bench.element.prepend(
      html("p", { class: "omdp-lab-title" }, html("span", {}, "Your code"), " ", title),
    );
    this.bench.element.append(this.status.bar);
    const cell = verdict.closest(".cell")!;
    root.append(this.bench.element, this.status.alert, verdict, progress.fold());
    cell.replaceWith(root);
    this.draw();
    verdict.ariaLive = "polite";
    this.draft.watch(() => {
      if (!this.draft.edited && this.latest?.source !== source) this.rest();
      this.draw();
      progress.draw();
    });
    whenNear(root, () => (this.bench.open(), python.warm()));
    land(root);
  }

  /**
   * Show the verdict on the code in the editor. Code without one
   * keeps the last findings, in grey, since the reader is mending what they say.
   */
  private draw(): void {
    const { code, edited, checked } = this.draft;
    const own = edited ? checked.find((check) => check.code === code)?.verdict : this.opening;
    const last = checked[0]?.verdict ?? this.opening;
    const earlier = checked.some(passed) ? " An earlier version passed." : "";
    const summary = `This code has not been checked.${earlier}`;
    const verdict = own ?? { ...last, state: "unchecked", summary };
    if (this.drawn === (this.drawn = JSON.stringify(verdict))) return;
    this.verdict.toggleAttribute("data-stale", !own);
    this.verdict.replaceChildren(...shown(verdict));
  }

  private check(): void {
    const job = (this.latest = { source: this.draft.code, values: {}, fresh: true });
    this.bench.clear();
    this.calm();
    this.python.submit(this, job, (news) => job === this.latest && this.hear(news, job.source));
  }

  private hear(news: News, source: string): void {
    if (news.kind === "started") {
      this.timer = window.setTimeout(() => this.status.warn([SLOW]), PATIENCE);
    } else if (news.kind !== "printed" && news.kind !== "progress") {
      this.calm();
    }
    if (news.kind === "printed") {
      this.bench.print(news.text);
    } else if (news.kind === "verdict") {
      this.draft.judge(source, news.verdict);
      this.bench.mark(source, news.verdict.findings.find(({ line }) => line)?.line);
      this.status.set("done");
    } else if (news.kind === "error") {
      this.status.fail(news.message, news.traceback, true);
      this.bench.mark(source, news.line);
    } else if (news.kind === "chart") {
      this.status.fail(NO_VERDICT);
    } else {
      this.status.follow(news);
    }
  }

  /** Take back any warning, and the one that is due. */
  private calm(): void {
    clearTimeout(this.timer);
    this.status.warn([]);
  }

  /** Back at the starter, nothing is left of the last check. */
  private rest(): void {
    this.latest = undefined;
    this.python.cancel(this);
    this.bench.clear();
    this.calm();
    this.status.set("idle");
  }
}
