// The words in which two texts differ.

/** @import { Span } from "./spans.js" */
/** @typedef {Span & { key: string }} Token */
/** @typedef {{ spans: Span[], own: number, all: number }} Side `own` of its `all` words are not in the other. */

/** In scripts with no spaces, each letter is a word. */
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[\p{Alphabetic}\p{M}\p{N}_]+/gu;
const WORD_OR_SIGN = new RegExp(`${WORD.source}|\\S`, "gu");
/** Pairs of words. Past this, the order of the words is not compared. */
const MOST_COMPARED = 2_000_000;

/** @param {string} line */
export const isLink = (line) =>
  /^\s*([-*+]|\d+\.|See also:)?\s*(\[[^\]]*\]\([^):]*\)|\[\[[^\]]*\]\]|`mem:[^`]*`)\s*(<!--.*-->)?$/.test(
    line,
  );

/**
 * For two notes. Case, punctuation and the order of whole lines make no difference.
 * @param {string} a
 * @param {string} b
 * @param {(line: string) => boolean} isAside Such a line is not compared.
 */
export function wordsApart(a, b, isAside = () => false) {
  /** @param {string} text */
  const linesOf = (text) =>
    [...text.matchAll(/^.+$/gm)].map((line) => {
      const words = tokens(isAside(line[0]) ? "" : line[0], WORD, line.index).map((word) => ({
        ...word,
        key: word.key.toLowerCase(),
      }));
      return { words, key: words.map((word) => word.key).join(" ") };
    });
  const [ours, theirs] = [linesOf(a), linesOf(b)];
  /** @param {typeof ours} lines @param {typeof ours} other */
  const rest = (lines, other) => {
    const shared = new Set(other.map((line) => line.key));
    return lines.flatMap((line) => (shared.has(line.key) ? [] : line.words));
  };
  const [left, right] = unshared(rest(ours, theirs), rest(theirs, ours));
  /** @param {typeof ours} lines */
  const all = (lines) => lines.flatMap((line) => line.words);
  return /** @type {const} */ ([side(all(ours), left), side(all(theirs), right)]);
}

/**
 * For a text before and after a change, in which every sign counts.
 * @param {string} a
 * @param {string} b
 */
export function signsApart(a, b) {
  const [ours, theirs] = [tokens(a, WORD_OR_SIGN), tokens(b, WORD_OR_SIGN)];
  const [left, right] = unshared(ours, theirs);
  return /** @type {const} */ ([side(ours, left), side(theirs, right)]);
}

/**
 * Whether they share so much that marking the rest helps.
 * @param {readonly Side[]} sides
 */
export const areAlike = (sides) => sides.some(({ own, all }) => all > 0 && 2 * own <= all);

/**
 * @param {string} text
 * @param {RegExp} pattern
 * @returns {Token[]}
 */
function tokens(text, pattern, start = 0) {
  const matches = [...text.matchAll(pattern)];
  return matches.map(({ 0: key, index }) => ({ key, from: start + index, to: start + index + key.length }));
}

/**
 * The tokens of each that are not in their longest common subsequence.
 * @param {Token[]} a
 * @param {Token[]} b
 * @returns {[Set<Token>, Set<Token>]}
 */
function unshared(a, b) {
  if (a.length * b.length > MOST_COMPARED) return [lacking(a, b), lacking(b, a)];
  const width = b.length + 1;
  const lengths = new Uint16Array((a.length + 1) * width);
  /** @param {number} i @param {number} j */
  const common = (i, j) => lengths[i * width + j] ?? 0;
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      lengths[i * width + j] =
        a[i]?.key === b[j]?.key ? common(i + 1, j + 1) + 1 : Math.max(common(i + 1, j), common(i, j + 1));
    }
  }
  const [left, right] = [new Set(a), new Set(b)];
  for (let [i, j] = [0, 0], ours = a[0], theirs = b[0]; ours && theirs; ours = a[i], theirs = b[j]) {
    if (ours.key === theirs.key) {
      left.delete(ours);
      right.delete(theirs);
      [i, j] = [i + 1, j + 1];
    } else if (common(i + 1, j) >= common(i, j + 1)) i++;
    else j++;
  }
  return [left, right];
}

/** @param {Token[]} ours @param {Token[]} theirs */
function lacking(ours, theirs) {
  const keys = new Set(theirs.map((token) => token.key));
  return new Set(ours.filter((token) => !keys.has(token.key)));
}

/**
 * @param {Token[]} all
 * @param {Set<Token>} own
 * @returns {Side}
 */
function side(all, own) {
  /** @type {Span[]} */
  const spans = [];
  for (const [at, token] of all.entries()) {
    if (!own.has(token)) continue;
    const last = spans.at(-1);
    if (last && last.to === all[at - 1]?.to) last.to = token.to;
    else spans.push({ from: token.from, to: token.to, differs: true });
  }
  return { spans, own: own.size, all: all.length };
}
