// A change, line by line, with the words that differ marked.

import { count, sentence, tilde } from "../format.js";
import { html } from "../html.js";
import { useMemo, useState } from "../vendor/hooks.js";
import { Button, Unfold } from "./controls.js";
import { areAlike, isLink, signsApart } from "./differences.js";
import { around, found, marked, overlap } from "./spans.js";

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

/** More added lines than this may run out of sight, so the heading counts them. */
const FEW_LINES = 3;
/** A longer path is named by its end. */
const LONGEST_PATH = 40;

/** @param {Diff} change */
const deletesFile = ({ from, to }) => to === null && !!from?.startsWith("/");

/** @param {string} path */
const short = (path) => (path.length > LONGEST_PATH ? path.replace(/^.+(?=(\/[^/]+){2}$)/, "…") : path);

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
  // In a merge, the room goes to what the note that stays will gain.
  const deletedLines = main.every(deletesFile) ? FIRST_DELETED_LINES : 0;
  const more =
    rest === upkeep.length ? `the links kept up in ${count(rest, "file")}` : count(rest, "more change");
  return html`
    ${preview.warnings.map((warning) => html`<p class="warning">${sentence(warning)}</p>`)}
    ${shown.map((change) => html`<${Lines} heading=${describe(change)} diff=${change.diff} first=${deletesFile(change) ? deletedLines : undefined} />`)}
    ${rest > 0 && html`<${Button} look="quiet" onClick=${() => setAll(true)}>Show ${more}<//>`}
  `;
}

/** @param {Preview} preview */
export function sourcesOf(preview) {
  const sources = [...new Set(preview.changes.map((change) => change.source))];
  const named = sources.map(tilde).map(short).join(" and ");
  return sources.length > 1 && named.length > LONGEST_PATH ? count(sources.length, "source") : named;
}

/**
 * Files are counted as such, since one may hold several of the notes.
 * @param {Preview} preview
 */
export function extentOf({ changes }) {
  const places = changes.map(({ from, to }) => from ?? to);
  return places.every((place) => place?.startsWith("/"))
    ? `change ${count(new Set(places).size, "file")}`
    : `make ${count(changes.length, "change")}`;
}

/** @param {Diff} change */
function describe(change) {
  const { from, to, source } = change;
  /** @param {string} place */
  const name = (place) => {
    const within = place.startsWith(`${source}/`) ? place.slice(source.length + 1) : tilde(place);
    return html`<b title=${tilde(place)}>${short(within)}</b>`;
  };
  if (from === null) return html`Add to ${name(to ?? source)}`;
  if (to === null) return html`${deletesFile(change) ? "Delete" : "Retire from"} ${name(from)}`;
  return from === to ? html`Edit in ${name(to)}` : html`Move from ${name(from)} to ${name(to)}`;
}

/**
 * At first it shows what changes, with little around it. Nothing that is added is held back, unless by `first`,
 * which goes to the lines that hold one of `names`.
 * @param {{ heading: import("../html.js").Children, diff: string, first?: number, names?: string[] }} props
 */
export function Lines({ heading, diff, first, names = [] }) {
  const [whole, setWhole] = useState(false);
  const all = useMemo(() => linesOf(diff), [diff]);
  const brief = useMemo(() => telling(briefly(all), names, first), [all, first]);
  const isCut = brief.length < all.length || brief.some((line) => line.parts || line.sign === " ");
  const held =
    all.filter((line) => isChanged(line) && line.text.trim()).length - brief.filter(isChanged).length;
  const added = brief.filter((line) => line.sign === "+").length;
  const size =
    held > 0 ? count(held, brief.length ? "more line" : "line") : added > FEW_LINES && `${added} new lines`;
  const toggle = whole ? "Show less" : "Show every line";
  return html`
    <div class="diff ${whole ? "" : "brief"}">
      <div class="heading">
        <span>${heading}</span>
        ${!whole && size && html`<span class="held">${size}</span>`}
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
  return shown.map((line, at) => {
    const other = shown[line.sign === "+" ? at - 1 : at + 1];
    const spans =
      line.spans.length || !isChanged(line) || other?.sign === line.sign ? line.spans : gaps(other);
    const parts = line.text.length > 3 * REACH ? around(line.text, spans, REACH) : [];
    const length = parts.reduce((sum, { from, to }) => sum + to - from, 0);
    return parts.length && length < line.text.length ? { ...line, parts } : line;
  });
}

/**
 * Where a line's marked words would stand in the same line without them.
 * @param {Line} [line]
 */
function gaps(line) {
  let lost = 0;
  return (line?.spans ?? []).map(({ from, to }) => {
    const at = from - lost;
    lost += to - from;
    return { from: at, to: at };
  });
}

/**
 * The first few lines. If a name is seen both going and coming, only the lines that show it.
 * @param {Line[]} lines
 * @param {string[]} names
 * @param {number} most
 */
function telling(lines, names, most = lines.length) {
  /** @param {string} sign */
  const named = (sign) => lines.filter((line) => line.sign === sign && found(line.text, names).length > 0);
  const [gone, come] = [named("-").slice(0, most / 2), named("+").slice(0, most / 2)];
  return gone.length && come.length ? [...gone, ...come] : lines.slice(0, most);
}
