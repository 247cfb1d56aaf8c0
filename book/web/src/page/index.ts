/** What the theme leaves undone: wide content, previews of references, a few names and roles. */

import { html } from "../dom";
import { previewReferences } from "./previews";
import { fitWideContent } from "./wide";

/** Markup of the theme, myst-nb and docutils that misleads screen readers and voice control. */
function mendRoles(): void {
  const each = (selector: string, mend: (element: Element) => void) =>
    document.querySelectorAll(selector).forEach(mend);
  // These labels hide the words that a reader sees.
  each(".cell summary, .search-button-field", (named) => named.removeAttribute("aria-label"));
  each(".theme-switch-button", (button) => {
    button.removeAttribute("aria-label");
    button.prepend(html("span", { class: "visually-hidden" }, "Colour mode: "));
  });
  each(".bd-sidenav summary", (toggle) => (toggle.ariaLabel = "Pages of this section"));
  each(".citation-list > .citation", (entry) => (entry.role = "listitem"));
}

/** On a phone the sidebars are dialogs, which a link within the page would leave open. */
function closeDrawersOnChoice(): void {
  for (const drawer of document.querySelectorAll("dialog")) {
    drawer.addEventListener("click", ({ target }) => {
      const link = (target as Element).closest("a");
      if (!link) return;
      // The theme then gives the focus back to the drawer's button. It belongs to the section.
      const follow = () => link.pathname === location.pathname && location.replace(link.href);
      if (link.hash) drawer.addEventListener("close", follow, { once: true });
      drawer.close();
    });
  }
}

export function mendPage(): void {
  mendRoles();
  closeDrawersOnChoice();
  fitWideContent();
  previewReferences();
}
