// Stretches of a text: finding them, choosing those to show, and marking them.

import { html } from "../html.js";

/** @import { Children } from "../html.js" */
/**
 * @typedef {object} Span
 * @property {number} from
 * @property {number} to
 * @property {boolean} [differs] It is words that another text lacks.
 * @property {() => unknown} [onClick] It is a link, and no mark.
 */

/**
 * Where the passages stand. None starts or ends inside a word, but a search's ("i") may be half typed.
 * @param {string} text
 * @param {string[]} passages
 * @param {"" | "i"} flags
 * @returns {Span[]}
 */
export function found(text, passages, flags = "") {
  const longestFirst = passages.filter((passage) => passage.trim()).sort((a, b) => b.length - a.length);
  const bounded = longestFirst.map((passage) => {
    const [start, end] = [/^[a-z\d]/i.test(passage), !flags && /[a-z\d]$/i.test(passage)];
    const escaped = passage.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+");
    return `${start ? "(?<![a-zA-Z\\d])" : ""}${escaped}${end ? "(?![a-zA-Z\\d])" : ""}`;
  });
  const matches = bounded.length ? [...text.matchAll(new RegExp(bounded.join("|"), `g${flags}`))] : [];
  return matches.map((match) => ({ from: match.index, to: match.index + match[0].length }));
}

/** @param {Span} a @param {Span} b */
export const overlap = (a, b) => a.from < b.to && b.from < a.to;

/**
 * A text with its spans marked.
 * @param {string} text
 * @param {Span[]} spans
 * @param {number} start Where the text stands in the one that the spans are of.
 * @returns {Children[]}
 */
export function marked(text, spans, start = 0) {
  const end = start + text.length;
  const within = spans.filter((span) => overlap(span, { from: start, to: end }));
  const inner = within.flatMap(({ from, to }) => [from, to]).filter((at) => at > start && at < end);
  const cuts = [...new Set([start, ...inner])].sort((a, b) => a - b);
  return cuts.map((from, at) => {
    const to = cuts[at + 1] ?? end;
    const over = within.filter((span) => overlap(span, { from, to }));
    const [marks, link] = [over.filter((span) => !span.onClick), over.find((span) => span.onClick)];
    const words = text.slice(from - start, to - start);
    const look = marks.some((span) => span.differs) ? "differs" : undefined;
    const shown = marks.length ? html`<mark class=${look}>${words}</mark>` : words;
    return link ? html`<button type="button" class="name" onClick=${link.onClick}>${shown}</button>` : shown;
  });
}

/** An ellipsis would save no more room than this. */
const SHORTEST_GAP = 16;
const OPENING_ROWS = 3;

/**
 * The spans with what stands near them on their lines, in order and joined where they meet.
 * @param {string} text
 * @param {Span[]} spans
 * @param {number} reach
 */
export function around(text, spans, reach) {
  /** @type {Span[]} */
  const parts = [];
  for (const span of spans.toSorted((a, b) => a.from - b.from)) {
    const start = span.from && text.lastIndexOf("\n", span.from - 1) + 1;
    const end = `${text}\n`.indexOf("\n", span.to);
    const from = span.from - start < reach + SHORTEST_GAP ? start : cutNear(text, span.from - reach) + 1;
    const to = end - span.to < reach + SHORTEST_GAP ? end : cutNear(text, span.to + reach);
    const last = parts.at(-1);
    if (last && from - last.to < SHORTEST_GAP) last.to = Math.max(last.to, to);
    else parts.push({ from: wholeLetter(text, Math.min(from, span.from)), to: Math.max(to, span.to) });
  }
  return parts;
}

/**
 * The parts of a text that fill so many rows: around its spans, or else its start. Words that merely differ do not
 * tell what a note is about, so its start comes before them.
 * @param {string} text
 * @param {Span[]} spans
 * @param {{ rows: number, columns: number }} room
 * @returns {Span[] | undefined} Nothing if all of it fits.
 */
export function excerpt(text, spans, { rows, columns }) {
  /** Where the text from `from` on has filled `count` rows. @param {number} from @param {number} count */
  const reach = (from, count) => {
    let left = count;
    for (const { 0: line, index } of text.slice(from).matchAll(/^.*[\p{L}\p{N}].*$/gmu)) {
      if (line.length > left * columns) return cutNear(text, from + index + left * columns);
      left -= Math.ceil(line.length / columns);
      if (!left) return from + index + line.length;
    }
    return text.length;
  };
  if (reach(0, rows > 1 ? rows + 1 : 1) >= text.trimEnd().length) return undefined;
  const passage = spans.find((span) => !span.differs);
  /** @type {Span[]} */
  const parts = [];
  let left = rows;
  const hasOpening = !spans.length || (!passage && rows > OPENING_ROWS);
  const opening = hasOpening ? [{ from: 0, to: reach(0, Math.min(rows, OPENING_ROWS)) }] : [];
  for (const part of around(text, [...opening, ...spans], columns / (rows > 1 ? 2 : 3))) {
    let used = 1;
    while (used < left && reach(part.from, used) < part.to) used++;
    // The passage that the finding is about may take more than its share.
    const least = passage && overlap(passage, part) ? Math.min(passage.to, reach(part.from, 2 * rows)) : 0;
    parts.push({ from: part.from, to: Math.max(least, Math.min(part.to, reach(part.from, used))) });
    left -= used;
    if (left <= 0) break;
  }
  const last = parts.at(-1);
  if (last && (left > 0 || parts.length === 1)) {
    last.to = Math.max(last.to, reach(last.from, parts.length === 1 ? rows : left + 1));
  }
  return parts;
}

/**
 * A place to cut at or before `at`: a space if one is near.
 * @param {string} text
 * @param {number} at
 */
function cutNear(text, at) {
  const space = text.lastIndexOf(" ", at);
  return space >= 0 && at - space < SHORTEST_GAP ? space : wholeLetter(text, at);
}

/** Steps out of a surrogate pair. @param {string} text @param {number} at */
const wholeLetter = (text, at) => (/[\udc00-\udfff]/.test(text[at] ?? "") ? at - 1 : at);
