// A change, line by line, with the words that differ marked.

import { count, tilde } from "../format.js";
import { html } from "../html.js";
import { useState } from "../vendor/hooks.js";
import { Button } from "./controls.js";

/** @import { Diff, NoteView, Preview } from "../types.js" */

/** A merge of two topics may move thousands of notes. */
const FIRST_CHANGES = 12;
/** Enough to know a deleted file by. */
const FIRST_DELETED_LINES = 3;

/** @param {Diff} change */
const deletesFile = ({ from, to }) => to === null && !!from?.startsWith("/");

/**
 * The files that a change deletes, in a few words, or "".
 * @param {Preview} preview
 */
export function deletedFiles({ changes }) {
  const names = changes.filter(deletesFile).map((change) => change.from?.split("/").at(-1) ?? "");
  return names.length > 1 ? count(names.length, "file") : (names[0] ?? "");
}

/** @param {{ preview: Preview, cited?: NoteView[] }} props Edits to files that hold no `cited` note only keep links alive. */
export function Changes({ preview, cited = [] }) {
  const [all, setAll] = useState(false);
  const files = cited.flatMap((note) => ("path" in note ? note.path : []));
  const leaves = preview.changes.some(({ from, to }) => from !== null && from !== to);
  /** @param {Diff} change */
  const isUpkeep = ({ from, to }) => leaves && files.length > 0 && from === to && !files.includes(from ?? "");
  const main = preview.changes.filter((change) => !isUpkeep(change));
  main.sort((a, b) => Number(deletesFile(b)) - Number(deletesFile(a)));
  const upkeep = preview.changes.filter(isUpkeep);
  const shown = all ? [...main, ...upkeep] : main.slice(0, FIRST_CHANGES);
  const rest = preview.changes.length - shown.length;
  const more =
    rest === upkeep.length ? `the links kept up in ${count(rest, "file")}` : count(rest, "more change");
  return html`
    ${preview.warnings.map((warning) => html`<p class="warning">${warning}</p>`)}
    ${shown.map((change) => html`<${Lines} heading=${describe(change)} diff=${change.diff} first=${deletesFile(change) ? FIRST_DELETED_LINES : undefined} />`)}
    ${rest > 0 && html`<${Button} look="quiet" onClick=${() => setAll(true)}>Show ${more}<//>`}
  `;
}

/** @param {Preview} preview */
export function sourcesOf(preview) {
  const sources = [...new Set(preview.changes.map((change) => change.source))];
  return sources.length > 2 ? count(sources.length, "source") : sources.map(tilde).join(" and ");
}

/** @param {Diff} change */
function describe(change) {
  const { from, to, source } = change;
  /** @param {string} place */
  const name = (place) => (place.startsWith(`${source}/`) ? place.slice(source.length + 1) : tilde(place));
  if (from === null) return html`Add to <b>${name(to ?? source)}</b>`;
  if (to === null)
    return html`${deletesFile(change) ? "Delete the file" : "Retire from"} <b>${name(from)}</b>`;
  return from === to
    ? html`Edit in <b>${name(to)}</b>`
    : html`Move from <b>${name(from)}</b> to <b>${name(to)}</b>`;
}

/** @param {{ heading: import("../html.js").Children, diff: string, first?: number }} props */
export function Lines({ heading, diff, first }) {
  const [whole, setWhole] = useState(false);
  const all = diff.replace(/\n$/, "").split("\n");
  const lines = whole ? all : all.slice(0, first);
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
      ${lines.length < all.length && html`<${Button} look="quiet" onClick=${() => setWhole(true)}>Show ${count(all.length - lines.length, "more line")}<//>`}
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
