/** An editor on a draft, with its buttons, notices and printed output. Labs and exercises share it. */

import { button, html } from "../dom";
import type { Python } from "../python/client";
import type { Draft } from "./draft";
import type { Editor } from "./editor";
import { Versions } from "./versions";

/** The address of the editor's bundle, beside the page's script. bundle.js supplies it. */
declare const EDITOR: string;

const NOTICES = {
  returned: "This is your edit from last time. It has not been run yet.",
  outdated:
    "This is your edit from last time. The book’s version of the cell has changed since: " +
    "“Restore original” shows it, and keeps your edit.",
  unsaved: "This browser is not keeping your edit. Copy it before you leave the page.",
  missing: "The editor could not be loaded. Reload the page to try again.",
};

export interface Cell {
  title: string;
  /** The word on the button that runs it. */
  verb: string;
  run(): void;
  stop(): void;
}

export class Workbench {
  readonly element: HTMLElement;
  readonly toolbar: HTMLElement;
  private readonly notice = html("p", { class: "omdp-notice", "aria-live": "polite" });
  private readonly output = html("pre", {
    class: "omdp-output",
    role: "group",
    "aria-label": "Printed output",
    tabindex: 0,
  });
  private readonly plain = html("pre", { tabindex: 0 });
  private readonly frame = html("div", { class: "omdp-editor" }, this.plain);
  private readonly bringBack = button("Bring back my edit", () =>
    this.use(this.draft.earlier[0]!.code),
  );
  private readonly versions: Versions;
  /** The edit from an earlier visit, until something is run. */
  private returned?: string;
  private editor?: Editor;
  private missing = false;
  private opening?: Promise<void>;

  constructor(
    private readonly cell: Cell,
    private readonly draft: Draft,
    private readonly python: Python,
  ) {
    const run = button(cell.verb, cell.run);
    run.className = "omdp-primary";
    this.toolbar = html(
      "div",
      { class: "omdp-actions" },
      run,
      button("Stop", cell.stop),
      button("Undo", () => this.editor?.undo()),
      button("Restore original", () => draft.write(draft.original, true)),
      this.bringBack,
      button("Restart Python", () => this.restart()),
    );
    const keys =
      `Shift+Enter or Ctrl+Enter: ${cell.verb.toLowerCase()}. ` +
      "Ctrl+] and Ctrl+[ (⌘ on a Mac): indent. Tab: leave the editor.";
    const help = html("p", { class: "omdp-keys", id: `${draft.id}-keys` }, keys);
    this.versions = new Versions(
      draft,
      (code) => this.use(code),
      () => this.focus(),
    );
    const parts = [this.notice, this.frame, help, this.toolbar, this.versions.element, this.output];
    this.element = html("div", { class: "omdp-bench omdp-desk" }, ...parts);
    if (draft.edited && draft.checked[0]?.code !== draft.code) this.returned = draft.code;
    draft.watch(() => this.draw());
    this.draw();
  }

  /** Put the real editor in place of the plain text. */
  open(): Promise<void> {
    return (this.opening ??= import(new URL(EDITOR, import.meta.url).href).then(
      ({ Editor }: typeof import("./editor")) => {
        this.plain.remove();
        this.editor = new Editor({
          parent: this.frame,
          code: this.draft.code,
          label: `Python code: ${this.cell.title}`,
          help: `${this.draft.id}-keys`,
          changed: (code) => this.draft.write(code),
          run: this.cell.run,
        });
      },
      () => {
        this.missing = true;
        this.draw();
      },
    ));
  }

  focus(): void {
    this.editor?.focus();
  }

  /** Mark a line of `source`, unless the reader has edited that since. */
  mark(source: string, line?: number | null): void {
    if (source === this.draft.code) this.editor?.mark(line);
  }

  print(text: string): void {
    this.output.append(text);
  }

  /** Forget what the last run printed and marked. */
  clear(): void {
    this.output.replaceChildren();
    this.editor?.mark();
    this.returned = undefined;
    this.say();
  }

  private draw(): void {
    const { code, edited, earlier } = this.draft;
    if (this.editor) this.editor.show(code);
    else this.plain.textContent = code;
    this.bringBack.hidden = edited || !earlier.length;
    this.versions.draw();
    this.say();
    // Python loads while the reader types.
    if (edited) this.python.warm();
  }

  private say(): void {
    const { kept, outdated, code } = this.draft;
    const words =
      (!kept && NOTICES.unsaved) ||
      (this.missing && NOTICES.missing) ||
      (outdated && NOTICES.outdated) ||
      (code === this.returned ? NOTICES.returned : "");
    if (this.notice.textContent !== words) this.notice.textContent = words;
  }

  private use(code: string): void {
    this.draft.write(code, true);
    this.focus();
  }

  private restart(): void {
    this.python.restart();
    this.clear();
    this.print("Python has been restarted, and has forgotten all that your code did.");
  }
}
