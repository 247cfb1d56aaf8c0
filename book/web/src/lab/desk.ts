/** A lab's title, controls and buttons. An edit of its code can change the first two. */

import { button, html } from "../dom";
import type { Values } from "../python/protocol";
import { input, type Input } from "./inputs";
import { isIdle, type Control, type Controls } from "./spec";

interface Actions {
  move(changes: Values): void;
  /** A typed value is not allowed. */
  refuse(reason: string): void;
  newSeed(): void;
}

export class Desk {
  readonly element: HTMLElement;
  readonly actions: HTMLElement;
  private readonly title = html("p", { class: "omdp-lab-title" });
  private readonly controls = html("div", { class: "omdp-controls", role: "group" });
  private readonly seed = html("span", { class: "omdp-seed" });
  private readonly newSeed: HTMLElement;
  private inputs = new Map<Control, Input>();
  private built = "";

  constructor(
    private readonly on: Actions,
    ...buttons: HTMLElement[]
  ) {
    this.newSeed = button("New seed", on.newSeed);
    this.actions = html("div", { class: "omdp-actions" }, ...buttons, this.newSeed, this.seed);
    this.element = html("div", { class: "omdp-desk" }, this.title, this.controls, this.actions);
  }

  build({ title, controls, seeded }: Controls, edited: boolean): void {
    this.title.replaceChildren(html("span", {}, edited ? "Your edit" : "Lab"), " ", title);
    this.controls.ariaLabel = title;
    this.newSeed.hidden = this.seed.hidden = !seeded;
    // Controls that stay the same are kept, and so is the focus.
    if (this.built === (this.built = JSON.stringify(controls))) return;
    this.inputs = new Map(
      controls.map((c) => [
        c,
        input(c, (value) => this.on.move({ [c.name]: value }), this.on.refuse),
      ]),
    );
    this.controls.replaceChildren(...[...this.inputs.values()].map(({ element }) => element));
    // Otherwise a browser fills in what they held on an earlier visit, and tells nobody.
    for (const field of this.controls.querySelectorAll("input, select")) {
      field.setAttribute("autocomplete", "off");
    }
  }

  show(values: Values): void {
    for (const [control, { element, show }] of this.inputs) {
      show(values[control.name]!);
      if (!control.idle) continue;
      const idle = isIdle(control, values);
      element.classList.toggle("omdp-idle", idle);
      for (const field of element.querySelectorAll("input, select, button")) {
        field.toggleAttribute("disabled", idle);
      }
    }
    this.seed.textContent = `seed ${values.seed}`;
  }
}
