// The notes that have been deleted, and one of them as it last was.

import { day, dotted, headline, moment } from "../format.js";
import { html } from "../html.js";
import { Button } from "../parts/controls.js";
import { rowOf } from "../parts/list.js";
import { placeOf } from "../parts/note.js";
import { Prose } from "../parts/prose.js";
import { state } from "../store.js";
import { useState } from "../vendor/hooks.js";
import { wordsOf } from "./library.js";
import { BackButton } from "./story.js";
import { RestoreSheet, Versions } from "./versions.js";

/** @import { DeletedNote } from "../types.js" */

/** @param {DeletedNote} note */
export const deletedRow = (note) => rowOf(headline(note.text), note.topic, moment(note.deleted));

/**
 * @param {DeletedNote[]} notes
 * @param {string} query
 */
export function searchDeleted(notes, query) {
  const words = wordsOf(query);
  return notes.filter((note) =>
    words.every((word) => `${note.topic}\n${note.text}`.toLowerCase().includes(word)),
  );
}

/** @param {{ note: DeletedNote }} props */
export function DeletedDetail({ note }) {
  const [restoring, setRestoring] = useState(false);
  return html`
    <div class="toolbar">
      <h1 class="clip">${note.topic}</h1>
      <span class="spacer" />
      <${BackButton} />
    </div>
    <article class="scroll pane note" tabindex="0" aria-label="Deleted note">
      <p class="meta wrap">${dotted(day(note.created), placeOf(note))}</p>
      <${Prose} text=${note.text} spans=${[]} />
      <${Versions} note=${note.id} fewest=${3} />
    </article>
    <div class="decision">
      <${Button} look="primary" disabled=${state.busy} onClick=${() => setRestoring(true)}>Restore…<//>
      <span class="clip dim">Deleted · ${moment(note.deleted)}</span>
    </div>
    ${restoring && html`<${RestoreSheet} note=${note.id} version=${null} onClose=${() => setRestoring(false)} />`}
  `;
}
