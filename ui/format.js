// Numbers, dates and paths in the user's words.

import { state } from "./store.js";

/** @import { Finding, Kind } from "./types.js" */

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

// With no locale set, WebKitGTK reports "C", which Intl refuses.
const locale = /^[a-z]{2,3}(-[a-z0-9]+)*$/i.test(navigator.language) ? navigator.language : "en";
const numbers = new Intl.NumberFormat(locale);
const times = new Intl.DateTimeFormat(locale, { hour: "numeric", minute: "2-digit" });
const days = new Intl.DateTimeFormat(locale, { day: "numeric", month: "short" });
const dates = new Intl.DateTimeFormat(locale, { day: "numeric", month: "short", year: "numeric" });

/** @param {number} value */
export const number = (value) => numbers.format(value);

/**
 * @param {number} amount
 * @param {string} noun
 */
export const count = (amount, noun) => `${number(amount)} ${noun}${amount === 1 ? "" : "s"}`;

/** @param {number} bytes */
export function size(bytes) {
  if (bytes >= 1e9) return `${number(Math.round(bytes / 1e8) / 10)} GB`;
  return `${number(bytes > 0 ? Math.max(1, Math.round(bytes / 1e6)) : 0)} MB`;
}

/** @param {string | number | null} when */
export function day(when) {
  if (when === null) return "";
  const date = new Date(when);
  return (date.getFullYear() === new Date().getFullYear() ? days : dates).format(date);
}

/**
 * The time if it is today, and otherwise the day.
 * @param {string} when
 */
export function moment(when) {
  const date = new Date(when);
  return date.toDateString() === new Date().toDateString() ? times.format(date) : day(when);
}

/** @param {string} when */
export function age(when) {
  const past = Date.now() - Date.parse(when);
  if (past < MINUTE) return "now";
  if (past < HOUR) return `${Math.floor(past / MINUTE)}m`;
  return past < DAY ? `${Math.floor(past / HOUR)}h` : `${Math.floor(past / DAY)}d`;
}

/** @param {string} path */
export function tilde(path) {
  const home = state.snapshot.user_home;
  return path === home || path.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path;
}

/**
 * An error as the command line words it, fit to stand alone. A flag that it offers is of no use here.
 * @param {string} message
 */
export function sentence(message) {
  const text = state.snapshot ? message.replaceAll(`${state.snapshot.user_home}/`, "~/") : message;
  return text
    .replace(/, or pass --.*/, "")
    .replace(/^(?!helix|git\b)[a-z](?=[a-z]* )/, (first) => first.toUpperCase());
}

/** @param {(string | null | undefined | false)[]} parts */
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

/** @param {Kind} kind */
export const kindLabel = (kind) =>
  state.snapshot.kinds.find((row) => row[0] === kind)?.[1] ??
  kind.replace(/^./, (first) => first.toUpperCase());

/** @param {Finding} finding */
export const kindAndProject = (finding) => dotted(kindLabel(finding.kind), finding.project);

/**
 * A note's first line, without Markdown's leading marks.
 * @param {string} text
 */
export function headline(text) {
  const line = text.trimStart().slice(0, 200).split("\n", 1)[0] ?? "";
  return plain(line.replace(/^(#+|[-*>])\s+/, "")) || "Empty note";
}

/**
 * A line without Markdown's signs for bold, code and links, of which it may hold only one half.
 * @param {string} line
 */
export const plain = (line) => line.replace(/`|(?<!\/)\*\*(?!\/)|\[([^\]]+)\]\([^)]*\)?/g, "$1");
