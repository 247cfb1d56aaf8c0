/** What a lab or an exercise says of itself: its state in words, a progress bar, and errors. */

import { html } from "../dom";
import type { News } from "../python/client";

const WORDS = {
  idle: "",
  loading: "Loading Python…",
  waiting: "Waiting for another lab…",
  running: "Running…",
  stopped: "Stopped.",
  done: "",
  error: "",
};

const STALE = "This code has not been run.";

export type State = keyof typeof WORDS;

export class Status {
  readonly line = html("span", { class: "omdp-status", role: "status" });
  readonly bar = html("progress", { "aria-label": "Progress of the run" });
  readonly alert = html("div", { class: "omdp-alert", role: "alert" });

  private state: State = "idle";

  /** The state is kept in the `data-state` of `lab`, where the style sheet reads it. */
  constructor(private readonly lab: HTMLElement) {
    this.set("idle");
  }

  set(state: State): void {
    this.lab.dataset.state = this.state = state;
    this.describe();
    this.bar.removeAttribute("value");
  }

  /** Say whether what is on show comes from other code than the editor's. */
  setStale(stale: boolean): void {
    this.lab.toggleAttribute("data-stale", stale);
    this.describe();
  }

  private describe(): void {
    this.say(WORDS[this.state] || (this.lab.hasAttribute("data-stale") ? STALE : ""));
  }

  say(words: string): void {
    if (this.line.textContent !== words) this.line.textContent = words;
  }

  /** Show where a job stands. */
  follow(news: News): void {
    const { kind } = news;
    if (kind === "started") this.set("running");
    else if (kind === "loading" || kind === "waiting" || kind === "stopped") this.set(kind);
    else if (kind === "progress" && news.fraction !== undefined) this.bar.value = news.fraction;
  }

  /** Show `messages` until the next call. */
  warn(messages: string[]): void {
    this.alert.replaceChildren(...messages.map((message) => html("p", {}, message)));
  }

  fail(message: string, traceback?: string, unfolded = false): void {
    this.set("error");
    this.warn([message]);
    if (!traceback) return;
    const text = html("pre", { tabindex: 0 }, traceback);
    this.alert.append(
      html("details", unfolded ? { open: "" } : {}, html("summary", {}, "Traceback"), text),
    );
  }
}
