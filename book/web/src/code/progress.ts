/** Which of the book's checked exercises the reader has solved. */

import { html } from "../dom";
import * as saved from "./saved";

/** As omdp_site.exercises lists them. `page` is relative to the list. */
interface Listed {
  name: string;
  title: string;
  chapter: string;
  page: string;
}

export const anchor = (name: string) => `check-${name.replace(".", "-")}`;

export class Progress {
  private readonly folds: HTMLElement[] = [];
  private exercises: Listed[] = [];

  constructor(private readonly list: string) {
    saved.watch(() => this.draw());
    fetch(list, { cache: "no-cache" })
      .then((response) => response.json())
      .then(
        (exercises) => ((this.exercises = exercises), this.draw()),
        () => {}, // The exercises themselves work without the list.
      );
  }

  /** Return a folded list of all the exercises, which keeps itself up to date. */
  fold(): HTMLElement {
    const fold = html(
      "details",
      { class: "omdp-progress", hidden: "" },
      html("summary"),
      html("ul"),
    );
    this.folds.push(fold);
    return fold;
  }

  draw(): void {
    const rows = this.exercises.map(({ name, title, chapter, page }) => {
      const url = new URL(`${page}#${anchor(name)}`, this.list);
      // Some hosts also serve a page without its ending.
      const solved = [url.pathname, url.pathname.replace(/\.html$/, "")].some((path) =>
        saved
          .parse(saved.read(saved.key(path, anchor(name))))
          ?.checked.some((check) => saved.passed(check) && check.verdict.name === name),
      );
      return { title, chapter, url, solved };
    });
    const done = rows.filter(({ solved }) => solved);
    for (const fold of this.folds) {
      fold.hidden = !rows.length;
      fold.firstChild!.textContent = `You have solved ${done.length} of the book’s ${rows.length} coding exercises`;
      fold.lastElementChild!.replaceChildren(
        ...rows.map(({ title, chapter, url, solved }) =>
          html("li", {}, sign(solved), html("a", { href: url.href }, title), ` (${chapter})`),
        ),
      );
    }
    for (const link of document.querySelectorAll<HTMLAnchorElement>(".bd-docs-nav a")) {
      for (const old of link.querySelectorAll(".omdp-solved")) old.remove();
      link.append(
        ...done.filter(({ url }) => url.pathname === link.pathname).map(() => sign(true)),
      );
    }
  }
}

function sign(solved: boolean): HTMLElement {
  const title = solved ? "Coding exercise solved" : "Not solved yet";
  const look = solved ? "omdp-solved" : "omdp-unsolved";
  return html("span", { class: look, role: "img", "aria-label": title, title }, solved ? "✓" : "○");
}
