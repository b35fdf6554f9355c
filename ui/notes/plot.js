// Turns notes and their positions into dots, colours, labels and outlines.

/** @import { Finding } from "../types.js" */
/** @import { Note } from "./library.js" */
/** @typedef {{ x: number, y: number }} Point */
/** @typedef {Point & { note: Note, time: number }} Dot Within -0.5 to 0.5. `time` is 0 if unknown. */
/** @typedef {Point & { text: string, since: number }} Label */
/** @typedef {{ names: string[], others: number, colours: Uint8Array, labels: Label[] }} Groups */
/** @typedef {{ name: string, members: Dot[] }} Theme */

/** As many as `--group-N` in the style sheet: more cannot be told apart. */
export const COLOURS = 8;
const MOST_LABELS = 120;
/** As a share of the axis: still plainly a gap. */
const WIDEST_GAP = 0.03;

/**
 * Oldest first, so that the map on any day is a prefix.
 * @param {Note[]} newestFirst
 * @param {Map<string, [number, number] | null>} positions
 * @returns {Dot[]}
 */
export function plot(newestFirst, positions) {
  const dots = newestFirst.toReversed().flatMap((note) => {
    const at = positions.get(note.id);
    return at ? [{ note, x: at[0], y: at[1], time: note.created ? Date.parse(note.created) : 0 }] : [];
  });
  for (const axis of /** @type {const} */ (["x", "y"])) {
    const spread = spreader(Float64Array.from(dots, (dot) => dot[axis]).sort());
    for (const dot of dots) dot[axis] = spread(dot[axis]);
  }
  return dots;
}

/**
 * Maps one axis onto -0.5 to 0.5, closing empty stretches: otherwise one far-off heap of notes
 * squeezes all the rest into a corner.
 * @param {Float64Array} sorted
 * @returns {(value: number) => number}
 */
function spreader(sorted) {
  const [low = 0, high = 0] = [sorted[0], sorted.at(-1)];
  const widest = (high - low) * WIDEST_GAP;
  /** @type {Map<number, number>} */
  const places = new Map();
  let [place, last] = [0, low];
  for (const value of sorted) {
    place += Math.min(value - last, widest);
    places.set(value, place);
    last = value;
  }
  return (value) => (place > 0 ? (places.get(value) ?? 0) / place - 0.5 : 0);
}

/**
 * Gives the largest groups a colour each, and labels the largest topics.
 * @param {Dot[]} dots
 * @param {"project" | "topic"} by
 * @returns {Groups}
 */
export function colourBy(dots, by) {
  /** @param {Dot} dot */
  const groupOf = (dot) => dot.note[by] ?? "No project";
  const groups = largestFirst(dots, groupOf);
  const names = groups.slice(0, COLOURS).map(([name]) => name);
  const colours = Uint8Array.from(dots, (dot) => (names.indexOf(groupOf(dot)) + COLOURS + 1) % (COLOURS + 1));
  const labels = largestFirst(dots, (dot) => dot.note.topic)
    .slice(0, MOST_LABELS)
    .filter(([, members]) => members.length > 2)
    .map(([topic, members]) => ({
      ...heartOf(members),
      text: topic.split("/").at(-1) || topic,
      since: members[2]?.time ?? 0,
    }));
  return { names, others: groups.length - names.length, colours, labels };
}

/**
 * @param {Dot[]} dots
 * @param {(dot: Dot) => string} nameOf
 */
function largestFirst(dots, nameOf) {
  /** @type {Map<string, Dot[]>} */
  const groups = new Map();
  for (const dot of dots) {
    const members = groups.get(nameOf(dot));
    if (members) members.push(dot);
    else groups.set(nameOf(dot), [dot]);
  }
  return [...groups].sort((a, b) => b[1].length - a[1].length);
}

/**
 * The member nearest the median, as the median itself may fall between two clumps.
 * @param {Point[]} points
 * @returns {Point}
 */
function heartOf(points) {
  /** @param {"x" | "y"} axis */
  const median = (axis) => Float64Array.from(points, (point) => point[axis]).sort()[points.length >> 1] ?? 0;
  const middle = { x: median("x"), y: median("y") };
  const { x, y } = points.reduce((best, point) =>
    distance(point, middle) < distance(best, middle) ? point : best,
  );
  return { x, y };
}

/** @param {Point} a @param {Point} b */
export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/**
 * @param {Dot[]} dots
 * @param {Finding[]} findings
 * @returns {Theme[]}
 */
export function outlines(dots, findings) {
  return findings
    .filter((finding) => finding.kind === "theme")
    .flatMap((finding) => {
      const ids = new Set(finding.notes.map((note) => note.id));
      const all = dots.filter((dot) => ids.has(dot.note.id));
      if (!all.length) return [];
      // One stray member would stretch the outline over half the map.
      const heart = heartOf(all);
      const typical = Float64Array.from(all, (dot) => distance(dot, heart)).sort()[all.length >> 1] ?? 0;
      const members = all.filter((dot) => distance(dot, heart) <= Math.max(3 * typical, 0.05));
      return [{ name: String(finding.detail.name ?? finding.title), members }];
    });
}

/**
 * The convex hull, by Andrew's monotone chain.
 * @param {Point[]} points
 */
export function hull(points) {
  const sorted = points.toSorted((a, b) => a.x - b.x || a.y - b.y);
  /** @param {Point[]} run */
  const half = (run) => {
    /** @type {Point[]} */
    const kept = [];
    for (const point of run) {
      for (let [a, b] = kept.slice(-2); a && b; [a, b] = kept.slice(-2)) {
        if ((b.x - a.x) * (point.y - a.y) > (b.y - a.y) * (point.x - a.x)) break;
        kept.pop();
      }
      kept.push(point);
    }
    return kept.slice(0, -1);
  };
  return [...half(sorted), ...half(sorted.toReversed())];
}
