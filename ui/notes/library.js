// The notes, read once for each state of the sources and kept while the window is open.

import { ask } from "../bridge.js";
import { state } from "../store.js";

/** @typedef {import("../types.js").ListedNote} Note */
/** @typedef {{ notes: Note[], byId: Map<string, Note>, folded?: string[] }} Library */

/** Changes when a pass ends, a write is made or undone, or the sources are others. */
export function edition() {
  const { overview } = state.snapshot;
  return JSON.stringify([
    overview.last_pass?.finished,
    overview.acceptance,
    overview.sources,
    state.decisions,
  ]);
}

/**
 * @template T
 * @param {() => Promise<T>} read
 */
function oncePerEdition(read) {
  /** @type {{ edition: string, answer: Promise<T> } | null} */
  let kept = null;
  return () => {
    if (kept?.edition !== edition()) {
      kept = { edition: edition(), answer: read() };
      kept.answer.catch(() => {
        kept = null;
      });
    }
    return kept.answer;
  };
}

/** Newest first. */
export const readLibrary = oncePerEdition(async () => {
  const { notes } = state.snapshot.overview.sources.length ? await ask({ call: "notes" }) : { notes: [] };
  const dated = notes.map((note) => ({ note, time: note.created ? Date.parse(note.created) : 0 }));
  const newestFirst = dated.sort((a, b) => b.time - a.time).map(({ note }) => note);
  return /** @type {Library} */ ({ notes: newestFirst, byId: new Map(notes.map((note) => [note.id, note])) });
});

/** The ids of each note's related notes. */
export const readRelated = oncePerEdition(async () => {
  const notes = await ask({ call: "related" });
  return new Map(notes.map((note) => [note.id, note.related]));
});

/** Latest first. Reading them brings the history up to date. */
export const readDeleted = oncePerEdition(() => ask({ call: "deleted" }));

export const readPositions = oncePerEdition(async () => {
  const notes = await ask({ call: "positions" });
  return new Map(notes.map((note) => [note.id, note.position]));
});

/** @param {string} query */
export const wordsOf = (query) => query.toLowerCase().split(/\s+/).filter(Boolean);

/**
 * The notes that recall ranks for a query, then any others that hold all its words.
 * @param {Library} library
 * @param {string} query
 * @param {string[]} ranked
 */
export function search(library, query, ranked) {
  const words = wordsOf(query);
  if (!words.length) return library.notes;
  library.folded ??= library.notes.map((note) =>
    `${note.topic}\n${note.tags.join(" ")}\n${note.text}`.toLowerCase(),
  );
  const { folded } = library;
  const literal = library.notes.filter((_, at) => words.every((word) => folded[at]?.includes(word)));
  return [...new Set([...ranked.flatMap((id) => library.byId.get(id) ?? []), ...literal])];
}
