/** The part of a passage that a search shows: whole words and whole formulas, the hits marked. */

import { greatest, range } from "d3";
import { html } from "../dom";
import { FORMULA, keys } from "./words";

const PIECE = new RegExp(`${FORMULA.source}|(?:(?!\\\\\\()\\S)+|\\s+`, "gs");

/** Pieces in a snippet, and before its first hit. Every other piece is a space. */
const LENGTH = 90;
const LEAD = 16;

/** Return `text` as nodes. If it is long, take the stretch that has the most of the `terms`. */
export function snippet(text: string, terms: string[]): (Node | string)[] {
  const pieces = text.match(PIECE) ?? [];
  const hits = pieces.map((piece) => keys(piece).filter((key) => terms.includes(key)));
  const starts = range(LEAD, pieces.length).filter((k) => hits[k]!.length);
  const variety = (start: number) => new Set(hits.slice(start, start + LENGTH).flat()).size;
  const start = greatest([0, ...starts.map((k) => k - LEAD)], variety)!;
  const nodes = pieces.slice(start, start + LENGTH).map((piece, k) => {
    if (piece.startsWith("\\(")) return html("span", { class: "math" }, piece);
    return hits[start + k]!.length ? html("mark", {}, piece) : piece;
  });
  return [start ? "… " : "", ...nodes, start + LENGTH < pieces.length ? " …" : ""];
}
