// What to mark in each of a finding's notes: the passages that it is about, and the words that differ.

import { count } from "../format.js";
import { areAlike, isLink, wordsApart } from "../parts/differences.js";
import { lineOf } from "../parts/note.js";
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
  const spans = onCitedLines(finding, note, found(note.text, passages));
  const others = finding.notes.filter((other) => other !== note);
  const other = others.length === 1 ? others[0] : others.find(({ id }) => id === finding.detail.kept);
  if (!other || other.text.trim() === note.text.trim()) return { passages, spans };

  if ((finding.kind === "duplicate" || "sides" in finding.detail) && !passages.length) {
    // The copy that stays takes over the others' links to other notes.
    const aside = finding.kind === "duplicate" && note.text.split("\n").some(isLink) ? ", links aside" : "";
    const sides = wordsApart(note.text, other.text, aside ? isLink : undefined);
    const [{ spans, own, all }] = sides;
    const whose = others.length === 1 ? "the other" : "the fullest";
    const remark = own
      ? `${own} of ${count(all, "word")} ${own === 1 ? "differs" : "differ"}${others.length > 1 ? ` from ${whose}` : ""}${aside}.`
      : `All its words are in ${whose}${aside}.`;
    return { passages, spans: areAlike(sides) ? spans : [], remark };
  }
  const [ours, theirs] = [spans[0], found(other.text, passagesOf(other))[0]];
  if (finding.evidence.view !== "pair" || !ours || !theirs) return { passages, spans };
  const sides = wordsApart(note.text.slice(ours.from, ours.to), other.text.slice(theirs.from, theirs.to));
  const differing = sides[0].spans.map((it) => ({ ...it, from: ours.from + it.from, to: ours.from + it.to }));
  return { passages, spans: areAlike(sides) ? [...spans, ...differing] : spans };
}

/**
 * A name may be stale on one line of a note and right on another.
 * @param {Finding} finding
 * @param {NoteView} note
 * @param {Span[]} spans
 */
function onCitedLines({ kind, detail }, note, spans) {
  if (kind !== "decay" || !("path" in note)) return spans;
  const lines = /** @type {{ note: string, line: number }[]} */ (detail.lines ?? []);
  const cited = spans.filter((span) =>
    lines.some((it) => it.note === note.id && it.line === lineOf(note, [span])),
  );
  return cited.length ? cited : spans;
}
