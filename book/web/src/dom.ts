/** Element builders. A string child always becomes text, never markup. */

type Attributes = Record<string, string | number>;
type Child = Node | string;

function fill<E extends Element>(element: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag: string, attributes: Attributes = {}, ...children: Child[]): SVGElement {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function button(text: string, press: () => void): HTMLElement {
  const element = html("button", { type: "button" }, text);
  element.onclick = press;
  return element;
}

/** If the address points at `element`, go there once the page has its final layout. */
export function land(element: Element): void {
  const [visit] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  // After a reload or Back, the browser returns to where the reader was.
  if (location.hash !== `#${element.id}` || visit?.type !== "navigate") return;
  addEventListener("load", () => element.scrollIntoView({ behavior: "instant" }));
}

/** Call `act` once, when `element` first comes near the screen. */
export function whenNear(element: Element, act: () => void): void {
  const watcher = new IntersectionObserver(
    (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      watcher.disconnect();
      act();
    },
    { rootMargin: "600px" },
  );
  watcher.observe(element);
}
