// A note set as Markdown. The tray parses it, and the page builds only the elements that are named here.

import { ask } from "../bridge.js";
import { html } from "../html.js";
import { update } from "../store.js";
import { marked, overlap } from "./spans.js";

/** @import { Children } from "../html.js" */
/** @import { Element, Prose as Piece } from "../types.js" */
/** @import { Span } from "./spans.js" */

/**
 * A link is no anchor, so nothing can be loaded or followed. A note's heading is none of the page's.
 * @type {Record<Element, string>}
 */
const TAGS = {
  paragraph: "p",
  heading: "p",
  quote: "blockquote",
  "code-block": "pre",
  bullets: "ul",
  steps: "ol",
  item: "li",
  number: "span",
  table: "table",
  row: "tr",
  cell: "td",
  rule: "div",
  code: "code",
  emphasis: "em",
  strong: "strong",
  link: "span",
  address: "span",
};

/** @type {Map<string, Piece[] | null>} */
const kept = new Map();
/** @type {string[]} */
const wanted = [];

/**
 * A text's pieces. It is null until they have come, and the page is then drawn again.
 * @param {string} text
 */
export function typeset(text) {
  if (!kept.has(text)) {
    kept.set(text, null);
    if (wanted.push(text) === 1) queueMicrotask(askForWanted);
  }
  return kept.get(text);
}

async function askForWanted() {
  const texts = wanted.splice(0);
  const answers = await ask({ call: "typeset", texts }).catch(() => []);
  for (const [at, text] of texts.entries()) kept.set(text, answers[at] ?? asWritten(text));
  update({});
}

/** @param {string} text @returns {Piece[]} */
const asWritten = (text) => [{ text, from: 0, to: text.length }];

/** @param {Piece} piece @returns {(Span & { text: string })[]} */
const textsOf = (piece) => ("text" in piece ? [piece] : piece.children.flatMap(textsOf));

/** @param {{ text: string, spans?: Span[], parts?: Span[] }} props With `parts`, only those are shown. */
export function Prose({ text, spans = [], parts }) {
  const set = typeset(text);
  const texts = set?.flatMap(textsOf) ?? [];
  const marks = spans.filter((span) => !span.onClick);
  // A finding may be about the Markdown itself, such as a link's title.
  const losesMark = marks.some((mark) => !mark.differs && !texts.some((piece) => overlap(piece, mark)));
  /** @type {Set<Span>} */
  const begun = new Set();

  /** @param {Span & { text: string }} piece @param {Span[]} over @returns {Children[]} */
  const words = (piece, over) => {
    // An entity or an escape is shorter than it is written, so it is not cut.
    const isExact = piece.text.length === piece.to - piece.from;
    if (!parts) return marked(piece.text, over, piece.from);
    return parts
      .filter((part) => overlap(part, piece))
      .map((part) => {
        const from = isExact ? Math.max(part.from, piece.from) : piece.from;
        const shown = isExact ? piece.text.slice(from - piece.from, part.to - piece.from) : piece.text;
        const skips = !begun.has(part) && /[\p{L}\p{N}]/u.test(text.slice(0, part.from));
        const breaksOff =
          part === parts.at(-1) && part.to < piece.to && /\S/.test(text.slice(part.to, piece.to));
        begun.add(part);
        return [skips && " … ", marked(shown, over, from), breaksOff && " …"];
      });
  };
  /** @param {Piece[]} pieces @param {Span[]} over @returns {Children[]} */
  const build = (pieces, over) =>
    pieces.flatMap((piece) => {
      if ("text" in piece) return words(piece, over);
      const { element, children } = piece;
      const isMarked = () => textsOf(piece).some((part) => marks.some((mark) => overlap(mark, part)));
      if (element === "address" && !isMarked()) return [];
      const inner = build(children, element === "code-block" ? marks : over);
      if (parts && (!inner.length || element === "rule")) return [];
      const address = children.find((child) => "element" in child && child.element === "address");
      const title = address && textsOf(address)[0]?.text;
      return html`<${TAGS[element]} class="md-${element}" title=${title}>${inner}<//>`;
    });

  return html`
    <div class="text prose ${parts ? "brief" : ""}" dir="auto" aria-busy=${!set}>
      ${build(set && !losesMark ? set : asWritten(text), spans)}
    </div>
  `;
}
