/** The folded list of a cell's earlier versions. */

import { button, html } from "../dom";
import type { Draft } from "./draft";
import type { Version } from "./saved";

const DATE = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

export class Versions {
  private readonly summary = html("summary");
  private readonly list = html("ol");
  readonly element = html("details", { class: "omdp-versions" }, this.summary, this.list);
  private listed = "";

  /** `use` puts a version in the editor, and `leave` takes the focus when the list is gone. */
  constructor(
    private readonly draft: Draft,
    private readonly use: (code: string) => void,
    private readonly leave: () => void,
  ) {}

  draw(): void {
    const { earlier } = this.draft;
    const solving = earlier.map(({ code }) => this.draft.solves(code));
    if (this.listed === (this.listed = JSON.stringify([earlier, solving]))) return;
    this.element.hidden = !earlier.length;
    this.summary.textContent = `Earlier versions (${earlier.length})`;
    this.list.replaceChildren(...earlier.map((version) => this.entry(version)));
  }

  private entry({ code, time }: Version): HTMLElement {
    const when = `Set aside ${Number.isFinite(time) ? DATE.format(time) : "on an earlier visit"}`;
    const buttons = html(
      "div",
      { class: "omdp-actions" },
      button("Use this version", () => this.use(code)),
      button("Delete", () => this.remove(code)),
      this.draft.solves(code) ? `${when}. It passed every check.` : `${when}.`,
    );
    return html("li", {}, buttons, html("pre", { tabindex: 0 }, code));
  }

  private remove(code: string): void {
    if (!confirm("Delete this version for good?")) return;
    this.draft.forget(code);
    if (this.element.hidden) this.leave();
    else this.summary.focus();
  }
}
