// The order of the inbox. It never changes under the reader: what arrives waits behind "3 new".

import { ask } from "../bridge.js";
import { kindAndProject } from "../format.js";
import { waitOutTyping } from "../hooks.js";
import { say, state, update } from "../store.js";

/** @import { Finding } from "../types.js" */

const BEST = 10;

let asked = 0;
let taken = 0;

/** Takes a new snapshot, and keeps the reader's place in it. */
export async function refresh() {
  const turn = ++asked;
  try {
    const snapshot = await ask({ call: "snapshot" });
    if (turn < taken) return;
    taken = turn;
    const before = state.snapshot ? matching().map((finding) => finding.id) : [];
    const pending = new Set(snapshot.inbox.map((finding) => finding.id));
    const kept = state.order.filter((id) => pending.has(id));
    const at = before.indexOf(state.finding);
    const nearest = [...before.slice(Math.max(at, 0)), ...before.slice(0, Math.max(at, 0)).reverse()];
    const order = kept.length ? kept : [...pending];
    const finding = nearest.find((id) => pending.has(id)) ?? order[0] ?? "";
    const open = before[Math.max(at, 0)];
    const isSnatched = open && !pending.has(open) && !state.busy && state.view === "inbox";
    update({ snapshot, order, finding, fault: "", revision: state.revision + 1 });
    if (isSnatched) {
      waitOutTyping();
      say({ text: "That finding no longer applies, or was decided elsewhere." });
    }
  } catch (error) {
    update({ fault: String(error) });
  }
}

/** The findings in the order shown that pass the filter. */
export function matching() {
  const byId = new Map(state.snapshot.inbox.map((finding) => [finding.id, finding]));
  const { text, kind, project } = state.filter;
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  /** @param {Finding} finding */
  const mentions = (finding) => {
    const parts = [
      finding.title,
      kindAndProject(finding),
      ...finding.notes.flatMap((note) => [note.topic, note.text]),
    ];
    const haystack = parts.join("\n").toLowerCase();
    return words.every((word) => haystack.includes(word));
  };
  return state.order
    .flatMap((id) => byId.get(id) ?? [])
    .filter((finding) => (!kind || finding.kind === kind) && (!project || finding.project === project))
    .filter((finding) => !words.length || mentions(finding));
}

/** The rows to show, how many more there are, and the finding that is open. */
export function queue() {
  const all = matching();
  const at = Math.max(
    0,
    all.findIndex((finding) => finding.id === state.finding),
  );
  const rows = state.expanded || at >= BEST ? all : all.slice(0, BEST);
  return { rows, rest: all.slice(rows.length), open: all[at] };
}

export const newCount = () => state.snapshot.inbox.length - state.order.length;

export function showNew() {
  const order = state.snapshot.inbox.map((finding) => finding.id);
  const firstNew = order.slice(0, BEST).find((id) => !state.order.includes(id));
  update({ order, finding: firstNew ?? order[0] ?? "" });
}

export const clearFilter = () => update({ filter: { open: false, text: "", kind: "", project: "" } });

/**
 * Opens a finding wherever it now is: in the inbox, or in History.
 * @param {string} id
 * @param {number} position Where its row goes if it has none.
 */
export function openFinding(id, position = 0) {
  if (!state.snapshot?.inbox.some((finding) => finding.id === id)) {
    update({ view: "history", record: id });
    return;
  }
  const order = [...state.order];
  if (!order.includes(id)) order.splice(position, 0, id);
  update({ view: "inbox", order, finding: id });
  if (queue().open?.id !== id) clearFilter();
}
