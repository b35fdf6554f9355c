// A change, line by line, with the words that differ marked.

import { count, sentence, tilde } from "../format.js";
import { html } from "../html.js";
import { useMemo, useState } from "../vendor/hooks.js";
import { Button, Unfold } from "./controls.js";
import { areAlike, isLink, signsApart } from "./differences.js";
import { around, marked, overlap } from "./spans.js";

/** @import { Diff, NoteView, Preview } from "../types.js" */
/** @import { Span } from "./spans.js" */
/** @typedef {{ sign: string, text: string, spans: Span[], parts?: Span[] }} Line */

/** @type {Record<string, string>} */
const LOOKS = { "-": "removed", "+": "added", " ": "context" };
/** The letters that stay on each side of a change within a long line. */
const REACH = 32;

/** A merge of two topics may move thousands of notes. */
const FIRST_CHANGES = 12;
/** Enough to know a deleted file by. */
const FIRST_DELETED_LINES = 2;

/** @param {Diff} change */
const deletesFile = ({ from, to }) => to === null && !!from?.startsWith("/");

/** @param {string} diff */
const changesOnlyLinks = (diff) => diff.match(/^[-+].*\S/gm)?.every((line) => isLink(line.slice(1)));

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
  const isUpkeep = ({ from, to, diff }) =>
    leaves && files.length > 0 && from === to && (!files.includes(from ?? "") || changesOnlyLinks(diff));
  const main = preview.changes.filter((change) => !isUpkeep(change));
  main.sort((a, b) => Number(deletesFile(b)) - Number(deletesFile(a)));
  const upkeep = preview.changes.filter(isUpkeep);
  const shown = all ? [...main, ...upkeep] : main.slice(0, FIRST_CHANGES);
  const rest = preview.changes.length - shown.length;
  const more =
    rest === upkeep.length ? `the links kept up in ${count(rest, "file")}` : count(rest, "more change");
  return html`
    ${preview.warnings.map((warning) => html`<p class="warning">${sentence(warning)}</p>`)}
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

/**
 * At first it shows what changes, with little around it. Nothing that is added is held back, unless by `first`.
 * @param {{ heading: import("../html.js").Children, diff: string, first?: number }} props
 */
export function Lines({ heading, diff, first }) {
  const [whole, setWhole] = useState(false);
  const all = useMemo(() => linesOf(diff), [diff]);
  const brief = useMemo(() => briefly(all).slice(0, first), [all, first]);
  const isCut = brief.length < all.length || brief.some((line) => line.parts || line.sign === " ");
  const held =
    all.filter((line) => isChanged(line) && line.text.trim()).length - brief.filter(isChanged).length;
  const toggle = whole ? "Show less" : "Show every line";
  return html`
    <div class="diff ${whole ? "" : "brief"}">
      <div class="heading">
        <span>${heading}</span>
        ${!whole && held > 0 && html`<span class="held">${count(held, "more line")}</span>`}
        ${isCut && html`<${Unfold} label=${toggle} open=${whole} onClick=${() => setWhole(!whole)} />`}
      </div>
      ${(whole ? all : brief).map(({ sign, text, spans, parts }) => {
        const shown = (parts ?? [{ from: 0, to: text.length }]).map(({ from, to }, at, { length }) => [
          from > 0 && " … ",
          marked(text.slice(from, to), spans, from),
          at === length - 1 && to < text.length && " …",
        ]);
        return html`<div class="line ${LOOKS[sign] ?? "gap"}"><span>${sign}</span><span dir="auto">${shown}</span></div>`;
      })}
    </div>
  `;
}

/** @param {Line} line */
const isChanged = ({ sign }) => sign === "-" || sign === "+";

/**
 * The lines of a diff, with the words marked in which each run of them differs from the run that replaces it.
 * @param {string} diff
 */
function linesOf(diff) {
  /** @type {Line[]} */
  const lines = (diff ? diff.replace(/\n$/, "").split("\n") : []).map((line) => {
    const sign = line[0] ?? " ";
    return sign in LOOKS ? { sign, text: line.slice(1), spans: [] } : { sign: "", text: line, spans: [] };
  });
  const signs = lines.map((line) => line.sign || " ").join("");
  for (const { index, 0: run, 1: removed = "" } of signs.matchAll(/(-+)\++/g)) {
    const middle = index + removed.length;
    const runs = [lines.slice(index, middle), lines.slice(middle, index + run.length)];
    const [before = "", after = ""] = runs.map((run) => run.map((line) => line.text).join("\n"));
    const sides = signsApart(before, after);
    if (!areAlike(sides)) continue;
    for (const [side, { spans }] of sides.entries()) {
      let start = 0;
      for (const line of runs[side] ?? []) {
        const within = spans.filter((span) => overlap(span, { from: start, to: start + line.text.length }));
        line.spans = within.map(({ from, to }) => ({
          from: Math.max(from - start, 0),
          to: Math.min(to - start, line.text.length),
        }));
        start += line.text.length + 1;
      }
    }
  }
  return lines;
}

/**
 * The changed lines, each cut to its marked words. What is only added follows the line that it goes under.
 * @param {Line[]} lines
 * @returns {Line[]}
 */
function briefly(lines) {
  const written = lines.filter((line) => line.text.trim());
  if (!written.some(isChanged)) return lines.some(isChanged) ? lines : written.slice(0, 1);
  const shown = written.filter(
    (line, at) => isChanged(line) || (line.sign === " " && written[at + 1]?.sign === "+"),
  );
  return shown.map((line) => {
    const parts = line.text.length > 3 * REACH ? around(line.text, line.spans, REACH) : [];
    const length = parts.reduce((sum, { from, to }) => sum + to - from, 0);
    return parts.length && length < line.text.length ? { ...line, parts } : line;
  });
}
