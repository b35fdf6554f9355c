// The views of what a finding rests on. Each is cut to leave the change in sight.

import { count, day } from "../format.js";
import { html } from "../html.js";
import { Button, Check } from "../parts/controls.js";
import { Lines } from "../parts/diff.js";
import { Quote } from "../parts/note.js";
import { useMemo, useState } from "../vendor/hooks.js";
import { inline } from "./claim.js";
import { marksOf } from "./marks.js";
import { Timeline } from "./timeline.js";
import { Turns } from "./turns.js";

/** @import { Finding, NoteView, Preview } from "../types.js" */
/** @import { Turn } from "./turns.js" */
/** @typedef {{ members: string[], skipped: string[], toggle: (id: string) => void }} Ticks */

const FIRST_NOTES = 8;
/** A note that is ticked will be changed, so all but the longest lists show whole. */
const FIRST_TICKED = 40;
/** At the window's usual size: the rows of text that the notes share, and the letters in a row. */
const [ROWS, WIDE, NARROW] = [7, 92, 42];

/** @param {{ finding: Finding, preview?: Preview, ticks?: Ticks }} props */
export function Evidence({ finding, preview, ticks }) {
  const { evidence, notes } = finding;
  const [all, setAll] = useState(false);
  const marks = useMemo(() => new Map(), [JSON.stringify([notes, finding.marks])]);
  const turns = finding.kind === "rule" && /** @type {Turn[] | undefined} */ (finding.detail.turns);

  /**
   * @param {NoteView} note
   * @param {{ rows: number, columns: number }} room
   * @param {string | null} [caption]
   */
  const quote = (note, room, caption) => {
    if (!marks.has(note.id)) marks.set(note.id, marksOf(finding, note));
    const skipped = ticks?.skipped.includes(note.id);
    const fate = fateOf(finding, note, preview);
    const lead = html`
      ${
        (skipped || ticks?.members.includes(note.id)) &&
        html`<${Check} checked=${!skipped} label="Include this note from ${note.topic}" onChange=${() => ticks?.toggle(note.id)} />`
      }
      ${fate && html`<b class="fate" data-fate=${fate}>${fate}</b>`}
      ${caption && html`<b>${caption}</b>`}
    `;
    return html`<${Quote} key=${note.id} note=${note} among=${notes} ...${marks.get(note.id)} room=${room} lead=${lead} skipped=${skipped} isIncoming=${finding.kind === "incoming"} />`;
  };
  /**
   * @param {NoteView[]} listed
   * @param {number} rows
   * @param {number} first
   */
  const list = (listed, rows, first = ticks ? FIRST_TICKED : FIRST_NOTES) => {
    const shown = all || (first > 0 && listed.length === first + 1) ? listed : listed.slice(0, first);
    const rest = listed.length - shown.length;
    const each = Math.max(1, Math.floor(rows / shown.length));
    return html`
      ${shown.length > 0 && html`<div class="notes">${shown.map((note) => quote(note, { rows: each, columns: each > 1 ? WIDE : WIDE * 0.6 }))}</div>`}
      ${rest > 0 && html`<${Button} look="quiet" onClick=${() => setAll(true)}>Show ${count(rest, shown.length ? "more note" : "note")}<//>`}
    `;
  };

  const view = () => {
    switch (evidence.view) {
      case "code":
        return html`
          ${list(notes, ROWS - 3)}
          ${evidence.hunks.map((hunk) => {
            const heading = html`<code>${hunk.commit.slice(0, 7)}</code> <b>${hunk.path}</b> · ${day(hunk.when)} · ${hunk.subject}`;
            return html`<${Lines} heading=${heading} diff=${hunk.diff} first=${4} names=${namesOf(finding)} />`;
          })}
        `;
      case "pair": {
        /** @param {NoteView} note @param {number} at */
        const caption = (note, at) => {
          if (Array.isArray(finding.detail.sides)) return String(finding.detail.sides[at]);
          if (finding.kind === "contradiction") return ["Older", "Newer"][at];
          return finding.kind === "cross-project" ? note.project : "";
        };
        const room = { rows: ROWS, columns: NARROW };
        return html`
          <div class="sides">${notes.slice(0, 2).map((note, at) => quote(note, room, caption(note, at)))}</div>
          ${list(notes.slice(2), 0)}
        `;
      }
      case "list": {
        if (turns) return html`${list(notes, 2)}<${Turns} turns=${turns} facts=${evidence.facts} />`;
        const facts = evidence.facts.filter((fact) => !finding.summary.includes(fact));
        return html`
          ${list(notes, ROWS)}
          ${facts.length > 0 && html`<ul class="facts">${facts.map((fact) => html`<li dir="auto">${inline(fact)}</li>`)}</ul>`}
        `;
      }
      case "timeline":
        return html`<${Timeline} terms=${evidence.terms} />${list(notes, 0, ticks ? FIRST_TICKED : 0)}`;
      case "topics": {
        const closest = evidence.sides.flatMap((side) => side.closest);
        return html`
          <div class="sides">
            ${evidence.sides.map(
              (side) => html`
                <div class="notes">
                  <h2 class="topic"><span class="clip">${side.topic}</span><span class="dim">${count(side.size, "note")}</span></h2>
                  ${notes.filter((note) => side.closest.includes(note.id)).map((note) => quote(note, { rows: 2, columns: NARROW }))}
                </div>
              `,
            )}
          </div>
          ${list(
            notes.filter((note) => !closest.includes(note.id)),
            0,
            0,
          )}
        `;
      }
    }
  };
  return html`<section class="evidence" data-view=${turns ? "turns" : evidence.view} tabindex="0" aria-label="Evidence">${view()}</section>`;
}

/**
 * The old and the new names of the code that a finding is about, as the code would spell them.
 * @param {Finding} finding
 */
function namesOf({ detail }) {
  const references = /** @type {{ name: string, now: string | null }[]} */ (detail.references ?? []);
  return references.flatMap(({ name, now }) => [name, now].flatMap((it) => it?.match(/\w+(?=\W*$)/) ?? []));
}

/**
 * What the change does to a note, where that sets it apart from another.
 * @param {Finding} finding
 * @param {NoteView} note
 * @param {Preview} [preview]
 */
function fateOf({ kind, evidence, notes }, { id }, preview) {
  if (kind === "incoming" || !preview) return "";
  const { retired = [], mended = [] } = preview;
  if (retired.includes(id)) return "Goes";
  if (retired.length) return evidence.view === "code" && mended.includes(id) ? "Changes" : "Stays";
  if (!mended.length || (evidence.view !== "pair" && mended.length === notes.length)) return "";
  return mended.includes(id) ? "Changes" : "Stays";
}
