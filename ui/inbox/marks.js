// What to mark in each of a finding's notes: the passages that it is about, and the words that differ.

import { count } from "../format.js";
import { areAlike, isLink, wordsApart } from "../parts/differences.js";
import { found } from "../parts/spans.js";

/** @import { Finding, NoteView } from "../types.js" */
/** @import { Span } from "../parts/spans.js" */
/** @typedef {{ passages: string[], spans: Span[], remark?: string }} Marks */

/**
 * @param {Finding} finding
 * @param {NoteView} note
 * @returns {Marks}
 */
export function marksOf(finding, note) {
  /** @param {NoteView} cited */
  const passagesOf = ({ id }) => finding.marks.filter((mark) => mark.note === id).map((mark) => mark.text);
  const passages = passagesOf(note);
  const spans = found(note.text, passages);
  const others = finding.notes.filter((other) => other !== note);
  const other = others.length === 1 ? others[0] : others.find(({ id }) => id === finding.detail.kept);
  if (!other || other.text.trim() === note.text.trim()) return { passages, spans };

  if ((finding.kind === "duplicate" || "sides" in finding.detail) && !passages.length) {
    // The copy that stays takes over the others' links to other notes.
    const aside = finding.kind === "duplicate" && note.text.split("\n").some(isLink) ? ", links aside" : "";
    const [{ spans, own, all }] = wordsApart(note.text, other.text, aside ? isLink : undefined);
    const whose = others.length === 1 ? "the other" : "the fullest";
    const remark = own
      ? `${own} of its ${count(all, "word")} ${own === 1 ? "differs" : "differ"} from ${whose}${aside}.`
      : `All its words are in ${whose}${aside}.`;
    return { passages, spans, remark };
  }
  const [ours, theirs] = [spans[0], found(other.text, passagesOf(other))[0]];
  if (finding.evidence.view !== "pair" || !ours || !theirs) return { passages, spans };
  const sides = wordsApart(note.text.slice(ours.from, ours.to), other.text.slice(theirs.from, theirs.to));
  const differing = sides[0].spans.map((it) => ({ ...it, from: ours.from + it.from, to: ours.from + it.to }));
  return { passages, spans: areAlike(sides) ? [...spans, ...differing] : spans };
}
