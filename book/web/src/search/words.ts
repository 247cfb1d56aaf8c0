/** What counts as a word, in the book and in a query alike. */

import { stemmer } from "stemmer";

export const FORMULA = /\\\(.*?\\\)/gs;

/** A number such as 10.1 is one word. */
const WORD = /\d+(?:\.\d+)+|[\p{L}\p{N}]+/gu;

const plain = (text: string) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** The stems of the words of `text`, without case or accents. The library has two names. */
export function stems(text: string): string[] {
  return (plain(text).replaceAll("omdp_lib", "om").match(WORD) ?? []).map(stemmer);
}

/** The stems under which `text` is found: "O-REPS" also as "OREPS", and a formula not at all. */
export function keys(text: string): string[] {
  const prose = text.replace(FORMULA, " ");
  const compounds = prose.match(/[\p{L}\p{N}]+(?:-[\p{L}\p{N}]+)+/gu) ?? [];
  return [prose, ...compounds.map((compound) => compound.replaceAll("-", ""))].flatMap(stems);
}
