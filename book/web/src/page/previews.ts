/** A reference to a theorem, exercise, equation or work shows its target on hover and on focus. */

import { html } from "../dom";
import { typeset } from "./math";
import { fit } from "./wide";

const REFERENCE = ".bd-article a.reference.internal:not(.omdp-preview *, .admonition-title *)";
const TARGET = ".proof, .exercise, div.math, .citation";

/** Milliseconds that the pointer must rest on a reference, and has for getting to the preview. */
const PAUSE = 250;
const GAP = 8;

const pages = new Map<string, Promise<Document>>();

/** A page as it was built. This page is read so too, since MathJax has rewritten what is on show. */
function source(address: string): Promise<Document> {
  if (!pages.has(address)) {
    const page = fetch(address).then(async (response) => {
      if (!response.ok) throw new Error(response.statusText);
      return new DOMParser().parseFromString(await response.text(), "text/html");
    });
    pages.set(address, page);
    page.catch(() => pages.delete(address));
  }
  return pages.get(address)!;
}

/** A copy of what `link` leads to, or null if that is no statement or cannot be fetched. */
async function excerpt(link: HTMLAnchorElement): Promise<Element | null> {
  const address = link.origin + link.pathname;
  const page = await source(address).catch(() => null);
  const target = page?.getElementById(decodeURIComponent(link.hash.slice(1)));
  if (!target?.matches(TARGET)) return null;
  const copy = document.importNode(target, true);
  for (const part of copy.querySelectorAll(".headerlink, .cell")) part.remove();
  for (const part of [copy, ...copy.querySelectorAll("[id]")]) part.removeAttribute("id");
  copy.removeAttribute("role");
  for (const inner of copy.querySelectorAll("a")) {
    inner.href = new URL(inner.getAttribute("href")!, address).href;
    inner.tabIndex = -1;
  }
  return copy;
}

/** Put `card` below `link`, or above it if only that leaves it whole, and within the window. */
function place(card: HTMLElement, link: Element): void {
  const [at, size] = [link.getBoundingClientRect(), card.getBoundingClientRect()];
  const below = innerHeight - at.bottom > Math.min(size.height + GAP, at.top);
  const top = below ? at.bottom + GAP : at.top - GAP - size.height;
  const column = card.parentElement!.getBoundingClientRect();
  const left = Math.max(column.left + GAP, Math.min(at.left, column.right - GAP - size.width));
  card.style.translate = `${Math.round(left - size.left)}px ${Math.round(top - size.top)}px`;
  card.style.visibility = "visible";
}

export function previewReferences(): void {
  let open: { link: HTMLAnchorElement; card: HTMLElement } | undefined;
  let timer = 0;

  /** Show the target of `link` in place of any other. With no link, show nothing. */
  async function show(link: HTMLAnchorElement | null): Promise<void> {
    clearTimeout(timer);
    if (link === open?.link) return;
    open?.card.remove();
    open?.link.removeAttribute("aria-describedby");
    open = undefined;
    if (!link?.hash) return;
    const card = html("div", { id: "omdp-preview", class: "omdp-preview", role: "tooltip" });
    open = { link, card };
    const content = await excerpt(link);
    if (!content || open?.card !== card) return;
    card.append(content);
    link.closest(".bd-article")!.prepend(card);
    await typeset(card);
    if (open?.card !== card) return;
    fit(card);
    place(card, link);
    link.removeAttribute("title"); // or the browser would show a citation a second time
    link.setAttribute("aria-describedby", card.id);
  }

  const reference = (target: EventTarget | null) =>
    target instanceof Element ? target.closest<HTMLAnchorElement>(REFERENCE) : null;
  const inCard = (target: EventTarget | null) => !!open?.card.contains(target as Node);

  document.addEventListener("pointerover", ({ target, pointerType }) => {
    clearTimeout(timer);
    if (pointerType === "touch" || inCard(target)) return;
    // A page that scrolls under a resting pointer must not close what the keyboard opened.
    const link = reference(target) ?? reference(document.querySelector(":focus-visible"));
    if (reference(target) || link !== open?.link) {
      timer = setTimeout(() => show(reference(target)), PAUSE);
    }
  });
  document.addEventListener("focusin", ({ target }) => {
    if (!inCard(target))
      show((target as Element).matches(":focus-visible") ? reference(target) : null);
  });
  document.addEventListener("click", ({ target }) => inCard(target) || show(null));
  document.addEventListener("keydown", ({ key }) => key === "Escape" && show(null));
  addEventListener("hashchange", () => show(null));
}
