/** The one copy of a cell's code, with its earlier versions and verdicts. Every tab shares it. */

import type { Verdict } from "../python/protocol";
import * as saved from "./saved";

/** A step that takes away this many characters first sets the whole text aside. */
const MUCH = 80;

function losesMuch(before: string, after: string): boolean {
  const shared = Math.min(before.length, after.length);
  let head = 0;
  let tail = 0;
  while (head < shared && before[head] === after[head]) head++;
  while (head + tail < shared && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return before.length - head - tail >= MUCH;
}

export class Draft {
  /** Whether storage holds all of it. */
  kept = true;
  private work: saved.Work;
  private readonly key: string;
  /** What storage held when this tab last looked. */
  private seen: string | null = null;
  private readonly watchers: (() => void)[] = [];

  /** `id` is unique on the page, and `original` is the book's text of the cell. */
  constructor(
    readonly id: string,
    readonly original: string,
  ) {
    this.key = saved.key(location.pathname, id);
    this.work = this.blank;
    this.pull();
    saved.watch(() => this.pull() && this.tell());
  }

  get code(): string {
    return this.work.code;
  }

  get edited(): boolean {
    return this.code !== this.original;
  }

  /** Whether the book's cell has changed since the edit was made. */
  get outdated(): boolean {
    return this.edited && this.work.original !== this.original;
  }

  get earlier(): saved.Version[] {
    return this.work.earlier.filter(({ code }) => code !== this.code);
  }

  get checked(): saved.Checked[] {
    return this.work.checked;
  }

  solves(code: string): boolean {
    return this.checked.some((check) => check.code === code && saved.passed(check));
  }

  /** Call `redraw` after every change, whether this tab made it or another. */
  watch(redraw: () => void): void {
    this.watchers.push(redraw);
  }

  /** Take `code` as the reader's next keystroke, or else as another version `altogether`. */
  write(code: string, altogether = false): void {
    const known = this.code;
    if (code === known) return;
    this.change(({ code: last }) => {
      const unseen = last !== known;
      if (altogether || unseen || this.solves(last) || losesMuch(last, code)) this.setAside(last);
      return { code, original: this.original };
    });
  }

  forget(code: string): void {
    this.change(({ earlier }) => ({ earlier: earlier.filter((version) => version.code !== code) }));
  }

  /** Keep `verdict` with the `code` that earned it, which the reader may have edited since. */
  judge(code: string, verdict: Verdict): void {
    const latest = { code, verdict };
    this.change(({ checked }) => {
      if (!saved.passed(latest)) {
        return { checked: [latest, ...checked.filter((c) => saved.passed(c) && c.code !== code)] };
      }
      if (code !== this.code) this.setAside(code);
      return { checked: [latest] };
    });
  }

  private get blank(): saved.Work {
    return { code: this.original, original: this.original, earlier: [], checked: [] };
  }

  private setAside(code: string): void {
    if (code === this.original) return;
    const others = this.work.earlier.filter((version) => version.code !== code);
    this.work.earlier = [{ code, time: Date.now() }, ...others];
  }

  /** Take up what another tab has stored, and return whether there was any. */
  private pull(): boolean {
    if (this.seen === (this.seen = saved.read(this.key))) return false;
    const mine = this.work;
    this.work = saved.parse(this.seen) ?? this.blank;
    // A cell that was restored follows the book, even if the book has changed since.
    if (this.code === this.work.original) this.work.code = this.work.original = this.original;
    const stored = this.work.earlier.length;
    if (!this.kept) for (const { code } of mine.earlier.toReversed()) this.setAside(code);
    if (!this.kept || losesMuch(mine.code, this.code)) this.setAside(mine.code);
    // A write reaches other tabs with a delay, so the writer may never have seen this tab's code.
    if (this.work.earlier.length > stored) this.store();
    return true;
  }

  /** A change starts from what is stored, so that it cannot overwrite what this tab never saw. */
  private change(changes: (work: saved.Work) => Partial<saved.Work>): void {
    this.pull();
    Object.assign(this.work, changes(this.work));
    this.store();
    this.tell();
  }

  private store(): void {
    this.kept = saved.write(this.key, this.work);
    this.seen = saved.read(this.key);
  }

  private tell(): void {
    for (const redraw of this.watchers) redraw();
  }
}
