// A change, line by line, with the words that differ marked.

import { count, tilde } from "../format.js";
import { html } from "../html.js";
import { useState } from "../vendor/hooks.js";
import { Button } from "./controls.js";

/** @import { Diff, Preview } from "../types.js" */

/** A merge of two topics may move thousands of notes. */
const FIRST_CHANGES = 12;

/** @param {{ preview: Preview }} props */
export function Changes({ preview }) {
  const [all, setAll] = useState(false);
  const shown = all ? preview.changes : preview.changes.slice(0, FIRST_CHANGES);
  const rest = preview.changes.length - shown.length;
  return html`
    ${preview.warnings.map((warning) => html`<p class="warning">${warning}</p>`)}
    ${shown.map((change) => html`<${Lines} heading=${describe(change)} diff=${change.diff} />`)}
    ${rest > 0 && html`<${Button} look="quiet" onClick=${() => setAll(true)}>Show ${count(rest, "more change")}<//>`}
  `;
}

/** @param {Preview} preview */
export function sourcesOf(preview) {
  const sources = [...new Set(preview.changes.map((change) => change.source))];
  return sources.length > 2 ? count(sources.length, "source") : sources.map(tilde).join(" and ");
}

/** @param {Diff} change */
function describe({ from, to, source }) {
  /** @param {string} place */
  const name = (place) => (place.startsWith(`${source}/`) ? place.slice(source.length + 1) : tilde(place));
  if (from === null) return html`Add to <b>${name(to ?? source)}</b>`;
  if (to === null) return html`Retire from <b>${name(from)}</b>`;
  return from === to
    ? html`Edit in <b>${name(to)}</b>`
    : html`Move from <b>${name(from)}</b> to <b>${name(to)}</b>`;
}

/** @param {{ heading: import("../html.js").Children, diff: string }} props */
export function Lines({ heading, diff }) {
  const lines = diff.replace(/\n$/, "").split("\n");
  const partners = pairUp(lines);
  return html`
    <div class="diff">
      <div class="heading">${heading}</div>
      ${
        diff &&
        lines.map((line, at) => {
          const look = { "-": "removed", "+": "added", " ": "" }[line[0] ?? " "];
          if (look === undefined) return html`<div class="line gap"><span></span><span>${line}</span></div>`;
          const text = markDifference(line.slice(1), partners.get(at)?.slice(1));
          return html`<div class="line ${look}"><span>${line[0]}</span><span dir="auto">${text}</span></div>`;
        })
      }
    </div>
  `;
}

/**
 * For each line that replaces or is replaced by exactly one other, that other line.
 * @param {string[]} lines
 */
function pairUp(lines) {
  /** @type {Map<number, string | undefined>} */
  const partners = new Map();
  const signs = lines.map((line) => line[0] ?? " ").join("");
  for (const { index, 1: removed = "", 2: added = "" } of signs.matchAll(/(-+)(\+*)/g)) {
    if (removed.length !== added.length) continue;
    for (let at = index; at < index + removed.length; at++) {
      partners.set(at, lines[at + removed.length]).set(at + removed.length, lines[at]);
    }
  }
  return partners;
}

/**
 * @param {string} line
 * @param {string | undefined} other
 */
function markDifference(line, other) {
  if (other === undefined) return line;
  /** @param {string} text */
  const split = (text) => text.match(/[\p{L}\p{M}\p{N}_]+|./gsu) ?? [];
  const [ours, theirs] = [split(line), split(other)];
  const most = Math.min(ours.length, theirs.length);
  let [head, tail] = [0, 0];
  while (head < most && ours[head] === theirs[head]) head++;
  while (head + tail < most && ours.at(-1 - tail) === theirs.at(-1 - tail)) tail++;
  if (head + tail === 0) return line;
  const end = ours.length - tail;
  return [
    ours.slice(0, head).join(""),
    html`<mark>${ours.slice(head, end).join("")}</mark>`,
    ours.slice(end).join(""),
  ];
}
