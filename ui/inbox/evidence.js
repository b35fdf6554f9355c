// A finding's claim, and the five views of what it rests on.

import { count, day, dotted, kindAndProject } from "../format.js";
import { html } from "../html.js";
import { Button, Check } from "../parts/controls.js";
import { Lines } from "../parts/diff.js";
import { Quote } from "../parts/note.js";
import { useState } from "../vendor/hooks.js";
import { Timeline } from "./timeline.js";

/** @import { Finding, NoteView } from "../types.js" */
/** @typedef {{ members: string[], skipped: string[], toggle: (id: string) => void }} Ticks */

/** More would push the change out of sight. */
const FIRST_NOTES = 4;
/** A note that is ticked will be changed, so all but the longest lists show whole. */
const FIRST_TICKED = 20;

/** @param {{ finding: Finding }} props */
export function Claim({ finding }) {
  const author = { model: "Worded by the local model", agent: "Worded by your agent" };
  return html`
    <header class="claim">
      <p class="meta">
        <span class="clip">${kindAndProject(finding)}</span>
        ${finding.worded_by && html`<span class="tag">${author[finding.worded_by]}</span>`}
      </p>
      <h1 dir="auto">${finding.title}</h1>
      ${finding.summary && html`<p dir="auto">${withCode(finding.summary)}</p>`}
      ${finding.reopened && html`<p class="byline">${finding.reopened}</p>`}
    </header>
  `;
}

/** @param {string} text */
function withCode(text) {
  return text.split(/`([^`\n]+)`/).map((part, at) => (at % 2 ? html`<code>${part}</code>` : part));
}

/**
 * The words of one note that another lacks.
 * @param {NoteView} note
 * @param {NoteView | undefined} other
 */
function wordsOnlyIn(note, other) {
  /** @param {string} text */
  const words = (text) => new Set(text.match(/[\p{L}\p{N}_]+/gu));
  const theirs = words(other?.text.toLowerCase() ?? "");
  return other ? [...words(note.text)].filter((word) => !theirs.has(word.toLowerCase())) : [];
}

/** @param {{ finding: Finding, retired?: string[], ticks?: Ticks }} props */
export function Evidence({ finding, retired = [], ticks }) {
  const { evidence, notes } = finding;
  const [all, setAll] = useState(false);
  const isBeside = evidence.view === "pair" || evidence.view === "topics";

  /**
   * @param {NoteView} note
   * @param {string} [caption]
   */
  const quote = (note, caption) => {
    const marks = finding.marks.filter((mark) => mark.note === note.id).map((mark) => mark.text);
    if (finding.kind === "duplicate" && !marks.length) {
      marks.push(...wordsOnlyIn(note, notes[note === notes[0] ? 1 : 0]));
    }
    const fate = retired.length > 0 && (retired.includes(note.id) ? "Goes" : "Stays");
    const isMember = ticks?.members.includes(note.id);
    const skipped = isMember && ticks?.skipped.includes(note.id);
    const tick =
      isMember &&
      html`<${Check} checked=${!skipped} label="Include this note from ${note.topic}" onChange=${() => ticks?.toggle(note.id)} />`;
    return html`<${Quote} key=${note.id} note=${note} marks=${marks} tick=${tick} caption=${dotted(caption, fate)} skipped=${skipped} narrow=${isBeside} />`;
  };
  /**
   * @param {NoteView[]} listed
   * @param {number} first
   */
  const list = (listed, first = FIRST_NOTES) => {
    const shown = all || (first > 0 && listed.length === first + 1) ? listed : listed.slice(0, first);
    const rest = listed.length - shown.length;
    return html`
      ${shown.map((note) => quote(note))}
      ${rest > 0 && html`<${Button} look="quiet" onClick=${() => setAll(true)}>Show ${count(rest, shown.length ? "more note" : "note")}<//>`}
    `;
  };

  const view = () => {
    switch (evidence.view) {
      case "code":
        return html`
          ${evidence.hunks.map((hunk) => {
            const heading = html`<code>${hunk.commit.slice(0, 7)}</code> <b>${hunk.path}</b> · ${day(hunk.when)} · ${hunk.subject}`;
            return html`<${Lines} heading=${heading} diff=${hunk.diff} />`;
          })}
          ${list(notes)}
        `;
      case "pair": {
        /** @param {NoteView} note @param {number} at */
        const caption = (note, at) =>
          finding.kind === "contradiction"
            ? ["Older", "Newer"][at]
            : finding.kind === "cross-project"
              ? (note.project ?? "")
              : "";
        return html`
          <div class="sides">${notes.slice(0, 2).map((note, at) => quote(note, caption(note, at)))}</div>
          ${list(notes.slice(2))}
        `;
      }
      case "list":
        return html`
          ${evidence.facts.length > 0 && html`<ul class="facts">${evidence.facts.map((fact) => html`<li dir="auto">${fact}</li>`)}</ul>`}
          ${list(notes, ticks ? FIRST_TICKED : FIRST_NOTES)}
        `;
      case "timeline":
        return html`<${Timeline} terms=${evidence.terms} />${list(notes, 0)}`;
      case "topics": {
        const closest = evidence.sides.flatMap((side) => side.closest);
        return html`
          <div class="sides">
            ${evidence.sides.map(
              (side) => html`
                <div>
                  <h2 class="topic"><span class="clip">${side.topic}</span><span class="dim">${count(side.size, "note")}</span></h2>
                  ${notes.filter((note) => side.closest.includes(note.id)).map((note) => quote(note))}
                </div>
              `,
            )}
          </div>
          ${list(
            notes.filter((note) => !closest.includes(note.id)),
            0,
          )}
        `;
      }
    }
  };
  return html`<section class="evidence" data-view=${evidence.view} aria-label="Evidence">${view()}</section>`;
}
