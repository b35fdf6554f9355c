// A quoted note.

import { day, dotted, fileName, tilde } from "../format.js";
import { html } from "../html.js";
import { update } from "../store.js";
import { useState } from "../vendor/hooks.js";
import { Button } from "./controls.js";

/** @import { NoteView } from "../types.js" */
/** @import { Children } from "../html.js" */

/** About five lines: enough to judge by, and the change below stays in reach. */
const EXCERPT = { wide: 320, narrow: 180 };

/** @param {NoteView} note */
export const placeOf = (note) => ("path" in note ? `${tilde(note.path)}:${note.line}` : tilde(note.source));

/** @param {{ note: NoteView, marks: string[], tick?: Children, caption?: string, skipped?: boolean, narrow?: boolean }} props */
export function Quote({ note, marks, tick, caption, skipped, narrow }) {
  const [whole, setWhole] = useState(false);
  const text = note.text.trim();
  const excerpt = excerptOf(text, marks, narrow ? EXCERPT.narrow : EXCERPT.wide);
  const cites = note.cites.filter((cite) => marks.some((mark) => cite.includes(mark)));
  return html`
    <div class="quote ${skipped ? "skipped" : ""}">
      <div class="meta">
        ${tick}
        ${caption && html`<b>${caption}</b>`}
        <button type="button" class="link clip" title=${placeOf(note)} onClick=${() => update({ view: "notes", note: note.id })}>
          ${dotted("path" in note ? `${fileName(note.path)}:${note.line}` : note.topic, day(note.created))}
        </button>
      </div>
      <p class="text" dir="auto">${highlight(whole ? text : excerpt, marks)}</p>
      ${cites.map((cite) => html`<p class="text dim">Source: ${highlight(cite, marks)}</p>`)}
      ${excerpt !== text && html`<${Button} look="quiet" onClick=${() => setWhole(!whole)}>${whole ? "Show less" : "Show the whole note"}<//>`}
    </div>
  `;
}

/**
 * The part of a long note around its first marked passage.
 * @param {string} text
 * @param {string[]} marks
 * @param {number} length
 */
function excerptOf(text, marks, length) {
  const found = patternOf(marks)?.exec(text);
  const [from, to] = found ? [found.index, found.index + found[0].length] : [0, 0];
  if (text.length <= 1.3 * length) return text;
  const lead = to < length - 20 ? 0 : Math.max(0, from - length / 4);
  const start = lead && lead + text.slice(lead, from).search(/\s|$/);
  const stop = Math.max(to, start + length);
  const end = stop + Math.max(0, text.slice(stop, stop + 30).search(/\s/));
  // A cut may fall inside a surrogate pair.
  const part = text
    .slice(start, end)
    .replace(/\p{Surrogate}/gu, "")
    .trim()
    .replace(/\n{2,}/g, "\n");
  return `${start > 0 ? "… " : ""}${part}${end < text.length ? " …" : ""}`;
}

/**
 * A mark never starts inside a word. It ends with one too, but for a search's, which may be half typed.
 * @param {string[]} marks
 * @param {string} flags
 */
function patternOf(marks, flags = "") {
  const longestFirst = marks.filter(Boolean).sort((a, b) => b.length - a.length);
  const bounded = longestFirst.map((mark) => {
    const [start, end] = [/^[a-z\d]/i.test(mark), !flags && /[a-z\d]$/i.test(mark)];
    const escaped = mark.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    return `${start ? "(?<![a-zA-Z\\d])" : ""}${escaped}${end ? "(?![a-zA-Z\\d])" : ""}`;
  });
  return bounded.length ? new RegExp(`(${bounded.join("|")})`, flags) : null;
}

/**
 * @param {string} text
 * @param {string[]} marks
 * @param {"" | "i"} flags
 */
export function highlight(text, marks, flags = "") {
  const pattern = patternOf(marks, flags);
  return pattern ? text.split(pattern).map((part, at) => (at % 2 ? html`<mark>${part}</mark>` : part)) : text;
}
