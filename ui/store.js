// What outlives a view: the latest snapshot, the reader's place, and the message on show.

import { ask } from "./bridge.js";

/** @import { Config, Snapshot } from "./types.js" */
/** @typedef {"welcome" | "inbox" | "notes" | "history" | "projects" | "settings"} View */
/** @typedef {{ chosen: number, values: Record<number, string>, skipped: string[] }} Picks */
/** @typedef {{ text: string, failed?: boolean, undoable?: boolean }} Toast */

export const state = {
  /** Nothing is drawn before the first one has come. */
  snapshot: /** @type {Snapshot} */ (/** @type {unknown} */ (null)),
  /** Why the latest snapshot could not be taken. */
  fault: "",
  /** Counts snapshots, so that whatever depends on the stored state is read again. */
  revision: 0,
  view: /** @type {View} */ ("inbox"),
  section: "sources",
  /** The row that is open in Projects. */
  project: "",
  /** The ids of the findings that the reader has been shown, in the order shown. */
  order: /** @type {string[]} */ ([]),
  finding: "",
  /** What the reader has picked, edited and unticked in each finding, by its id. */
  choices: /** @type {Record<string, Picks>} */ ({}),
  expanded: false,
  filter: { open: false, text: "", kind: "", project: "" },
  note: "",
  /** The name whose story is shown while no note is open, and the note that led to it. */
  about: { name: "", from: "" },
  /** Notes lists the deleted ones. */
  showsDeleted: false,
  /** The search in Notes. */
  query: "",
  /** The row that is open in History. */
  record: "",
  sheet: /** @type {"" | "keys" | "bulk"} */ (""),
  /** A decision is being carried out. */
  busy: false,
  /** Counts the decisions made in this window. */
  decisions: 0,
  toast: /** @type {Toast | null} */ (null),
};

let draw = () => {};

/** @param {() => void} listener */
export function onUpdate(listener) {
  draw = listener;
}

let isDue = false;

/**
 * The page is drawn once the running code has ended, and so before the next key. Drawing from within an effect
 * would leave the old view's keys bound.
 * @param {Partial<typeof state>} changes
 */
export function update(changes) {
  Object.assign(state, changes);
  if (isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    draw();
  });
}

const TOAST_MS = 6000;
let toastTimer = 0;

/** @param {Toast} toast A failure stays until it is closed or replaced. */
export function say(toast) {
  clearTimeout(toastTimer);
  update({ toast });
  if (!toast.failed) toastTimer = setTimeout(() => update({ toast: null }), TOAST_MS);
}

/** @param {unknown} error */
export function complain(error) {
  say({ text: String(error), failed: true });
}

let saving = Promise.resolve();

/**
 * Edits `config.toml` as it is now, one edit at a time, so that neither a hand edit nor a quick
 * second click is overwritten.
 * @param {(config: Config) => void} edit
 */
export function configure(edit) {
  const saved = saving.then(async () => {
    const config = await ask({ call: "config" });
    edit(config);
    await ask({ call: "save-config", config });
    update({ snapshot: { ...state.snapshot, config }, toast: state.toast?.failed ? null : state.toast });
  });
  saving = saved.catch(() => {});
  return saved;
}

/**
 * A project's settings within `config`, added if it has none.
 * @param {Config} config
 * @param {string} name
 */
export function projectIn(config, name) {
  const known = Object.hasOwn(config.projects, name) ? config.projects[name] : undefined;
  const project = known ?? { repository: null, private: false, muted: [], ignore: false };
  config.projects = { ...config.projects, [name]: project };
  return project;
}
