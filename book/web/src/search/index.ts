/** The search page. It finds passages, which omdp_site/search.py cuts from the built pages. */

import MiniSearch from "minisearch";
import { button, html } from "../dom";
import { typeset } from "../page/math";
import { fit } from "../page/wide";
import { snippet } from "./snippet";
import { keys, stems } from "./words";

interface Passage {
  address: string;
  title: string;
  /** The page, and the section in it. */
  place: string;
  text: string;
  /** How much its kind counts: a theorem more than a solution. */
  weight: number;
}

interface Hit {
  passage: Passage;
  terms: string[];
}

const AT_A_TIME = 20;

function find(passages: Passage[], query: string): Hit[] {
  const index = new MiniSearch({
    fields: ["title", "place", "text"],
    tokenize: keys,
    processTerm: (term) => term,
  });
  index.addAll(passages.map((passage, id) => ({ id, ...passage })));
  const search = (forgiving: boolean) =>
    index.search(query, {
      tokenize: stems,
      combineWith: "AND",
      boost: { title: 4, place: 0.5 },
      boostDocument: (id) => passages[id]!.weight,
      prefix: (term) => forgiving && !/\d/.test(term),
      fuzzy: (term) => forgiving && !/\d/.test(term) && 0.2,
    });
  const exact = search(false);
  const found = exact.length ? exact : search(true);
  // However often other passages mention Theorem 10.1, the one of that name comes first.
  const named = ({ id, match }: (typeof found)[number]) =>
    +Object.values(match).every((fields) => fields.includes("title")) +
    +(`${stems(passages[id]!.title)}` === `${stems(query)}`);
  return found
    .sort((a, b) => named(b) - named(a))
    .map(({ id, terms }) => ({ passage: passages[id]!, terms }));
}

function entry({ passage, terms }: Hit): HTMLElement {
  return html(
    "li",
    {},
    html("a", { href: passage.address }, ...snippet(passage.title, [])),
    html("small", {}, ...snippet(passage.place, [])),
    html("p", {}, ...snippet(passage.text, terms)),
  );
}

function list(hits: Hit[], results: HTMLElement): void {
  const entries = html("ol");
  const extend = () => {
    const added = hits.splice(0, AT_A_TIME).map(entry);
    entries.append(...added);
    more.hidden = !hits.length;
    typeset(entries).then(() => fit(entries));
    return added;
  };
  const more = button("Show more", () => extend()[0]!.querySelector("a")!.focus());
  more.className = "btn btn-outline-secondary";
  results.append(entries, more);
  extend();
}

async function main(): Promise<void> {
  const query = new URLSearchParams(location.search).get("q")?.trim() ?? "";
  const results = document.getElementById("search-results")!;
  const status = results.querySelector("[role=status]")!;
  for (const box of document.querySelectorAll<HTMLInputElement>("[name=q]")) box.value = query;
  if (!query) return document.querySelector<HTMLElement>(".bd-article [name=q]")!.focus();
  status.textContent = "Searching…";
  let passages: Passage[];
  try {
    const address = new URL("passages.json", import.meta.url);
    passages = await (await fetch(address, { cache: "no-cache" })).json();
  } catch {
    status.textContent = "The book's text could not be loaded. Reload the page to try again.";
    return;
  }
  const hits = find(passages, query);
  const count = hits.length === 1 ? "1 passage has" : `${hits.length || "No"} passages have`;
  status.textContent = `${count} the words “${query}”.`;
  list(hits, results);
}

main();
