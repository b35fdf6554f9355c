// A note's versions as diffs, and the sheet that puts one back.

import { ask } from "../bridge.js";
import { dotted, moment, sentence } from "../format.js";
import { useAnswer } from "../hooks.js";
import { html } from "../html.js";
import { restore } from "../inbox/decisions.js";
import { Button, Sheet } from "../parts/controls.js";
import { Changes, Lines } from "../parts/diff.js";
import { state, update } from "../store.js";
import { useState } from "../vendor/hooks.js";
import { edition, readDeleted } from "./library.js";

/** @import { NoteVersion } from "../types.js" */

const CHANGES = {
  written: "Written",
  edited: "Edited",
  moved: "Moved",
  deleted: "Deleted",
  returned: "Back again",
};
const FIRST_VERSIONS = 10;
const FIRST_LINES = 12;

/** @param {{ note: string, fewest?: number }} props Nothing is shown of a note with fewer versions than `fewest`. */
export function Versions({ note, fewest = 2 }) {
  const read = () => readDeleted().then(() => ask({ call: "versions", note }));
  const { value, error } = useAnswer(read, edition(), 150);
  const [chosen, setChosen] = useState(0);
  const [all, setAll] = useState(false);
  if (error) return html`<p class="warning">${sentence(error)}</p>`;
  if (!value || value.versions.length < fewest) return null;
  const newestFirst = value.versions.toReversed();
  /** @param {NoteVersion} version */
  const heading = ({ number, when, change, note, can_restore }) => html`
    <span class="clip"><b>${CHANGES[change]}${change === "moved" && ` to ${note?.topic}`}</b> · ${dotted(moment(when), note && number === newestFirst.length && "as it is now")}</span>
    ${can_restore && html`<${Button} look="quiet" label="Restore version ${number}" onClick=${() => setChosen(number)}>Restore…<//>`}
  `;
  return html`
    <section class="versions" aria-label="Versions">
      <h2>Versions</h2>
      ${newestFirst.slice(0, all ? undefined : FIRST_VERSIONS).map((version) => html`<${Lines} key=${version.number} heading=${heading(version)} diff=${version.diff} first=${version.change === "edited" ? FIRST_LINES : 2} />`)}
      ${!all && newestFirst.length > FIRST_VERSIONS && html`<${Button} look="quiet" onClick=${() => setAll(true)}>Show earlier versions<//>`}
    </section>
    ${chosen > 0 && html`<${RestoreSheet} note=${note} version=${chosen} onClose=${() => setChosen(0)} />`}
  `;
}

/** @param {{ note: string, version: number | null, onClose: () => void }} props With no version, it is the last. */
export function RestoreSheet({ note, version, onClose }) {
  const wanted = { note, version, latest: null, allow_masks: false };
  const { value: shown, error } = useAnswer(() => ask({ call: "restore", wanted, write: false }), note);
  const write = async () => {
    if (!shown) return;
    onClose();
    const exact = { note, version: shown.version, latest: shown.latest, allow_masks: shown.masks > 0 };
    if (await restore(exact)) update({ showsDeleted: false });
  };
  const footer = html`<${Button} look="primary" disabled=${!shown || state.busy} onClick=${write}>${shown?.masks ? "Restore without the secret" : "Restore"}<//>`;
  return html`
    <${Sheet} title="Restore this version?" onClose=${onClose} footer=${footer}>
      ${error && html`<p class="warning" role="alert">${sentence(error)}</p>`}
      ${shown ? html`<${Changes} preview=${shown} />` : !error && html`<p class="dim">Working out the change…</p>`}
    <//>
  `;
}
