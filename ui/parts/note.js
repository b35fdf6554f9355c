// A quoted note, and the way to its file.

import { ask } from "../bridge.js";
import { day, tilde } from "../format.js";
import { html } from "../html.js";
import { complain, update } from "../store.js";
import { useState } from "../vendor/hooks.js";
import { Unfold } from "./controls.js";
import { Prose } from "./prose.js";
import { excerpt, found, marked } from "./spans.js";

/** @import { NoteView } from "../types.js" */
/** @import { Children } from "../html.js" */
/** @import { Span } from "./spans.js" */

/** @param {NoteView} note */
export const placeOf = (note) => ("path" in note ? `${tilde(note.path)}:${note.line}` : tilde(note.source));

/**
 * @param {string} text
 * @param {string[]} passages
 * @param {"" | "i"} flags
 */
export const highlight = (text, passages, flags = "") => marked(text, found(text, passages, flags));

/**
 * The line of its file on which a note's first marked passage stands.
 * @param {NoteView & { line: number }} note
 * @param {Span[]} spans
 */
export function lineOf({ line, text }, spans) {
  const at = spans.find((span) => !span.differs)?.from ?? 0;
  return line + text.slice(0, at).split("\n").length - 1;
}

/**
 * @param {NoteView} note
 * @param {Span[]} spans
 */
export function openInEditor(note, spans = []) {
  if ("path" in note) ask({ call: "open-file", path: note.path, line: lineOf(note, spans) }).catch(complain);
}

/** @param {{ note: NoteView, spans?: Span[] }} props */
export function OpenFile({ note, spans = [] }) {
  if (!("path" in note)) return null;
  const label = `Open ${tilde(note.path)}:${lineOf(note, spans)} in your editor`;
  return html`
    <button type="button" class="icon open" aria-label=${label} title=${label} onClick=${() => openInEditor(note, spans)}>
      <svg viewBox="0 0 12 12" aria-hidden="true"><path d="M5 2H2v8h8V7M7 1.5h3.5V5M10.5 1.5 5.5 6.5" /></svg>
    </button>
  `;
}

/**
 * As much of a file's path as tells it from the others'. Alone, it has its folder, as many share a name.
 * @param {string} path
 * @param {NoteView[]} among
 */
function nameAmong(path, among) {
  const others = among.flatMap((note) => ("path" in note && note.path !== path ? note.path : []));
  /** @param {string} whole @param {number} length */
  const end = (whole, length) => whole.split("/").slice(-length).join("/");
  let length = others.length ? 1 : 2;
  while (others.some((other) => end(other, length) === end(path, length))) length++;
  return end(path, length);
}

/**
 * @param {{ note: NoteView, among: NoteView[], spans: Span[], passages: string[],
 *   room: { rows: number, columns: number }, lead?: Children, remark?: string, skipped?: boolean, isIncoming?: boolean }} props
 */
export function Quote({ note, among, spans, passages, room, lead, remark, skipped, isIncoming }) {
  const [whole, setWhole] = useState(false);
  const parts = excerpt(note.text, spans, room);
  const isRow = room.rows === 1 && !whole;
  const cites = note.cites.filter((cite) => passages.some((passage) => cite.includes(passage)));
  const toggle = whole ? "Show less" : "Show the whole note";
  return html`
    <div class="quote ${skipped ? "skipped" : ""} ${isRow ? "row" : ""} ${whole ? "whole" : ""}">
      <div class="meta">
        ${lead}
        <button type="button" class="link" disabled=${isIncoming} title=${placeOf(note)} onClick=${() => update({ view: "notes", note: note.id })}>
          <span class="clip">${"path" in note ? nameAmong(note.path, among) : note.topic}</span>${"path" in note && `:${lineOf(note, spans)}`}
        </button>
        ${!isRow && (note.created || !isIncoming) && html`<span class="when">${day(note.created)}</span>`}
        ${!isIncoming && html`<${OpenFile} note=${note} spans=${spans} />`}
        ${(parts || room.rows === 1) && html`<${Unfold} label=${toggle} open=${whole} onClick=${() => setWhole(!whole)} />`}
      </div>
      <${Prose} text=${note.text} spans=${spans} parts=${whole ? undefined : parts} />
      ${!isRow && cites.map((cite) => html`<p class="text dim">Source: ${highlight(cite, passages)}</p>`)}
      ${remark && !isRow && html`<p class="byline">${remark}</p>`}
    </div>
  `;
}
