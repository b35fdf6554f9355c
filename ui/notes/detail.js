// One note, with its related notes, its findings, its versions and what was written to it.

import { ask } from "../bridge.js";
import { day, dotted, headline, kindLabel, moment } from "../format.js";
import { useAnswer } from "../hooks.js";
import { html } from "../html.js";
import { openFinding } from "../inbox/queue.js";
import { OpenFile, placeOf } from "../parts/note.js";
import { Prose } from "../parts/prose.js";
import { found } from "../parts/spans.js";
import { state, update } from "../store.js";
import { edition, readRelated } from "./library.js";
import { BackButton, useNameLinks } from "./story.js";
import { Versions } from "./versions.js";

/** @import { Library, Note } from "./library.js" */

const ORIGINS = { written: "", machine: "Stored by helix itself", insight: "Added by helix-bg" };

/** @param {{ note: Note, library: Library, words: string[] }} props */
export function NoteDetail({ note, library, words }) {
  const relations = useAnswer(readRelated, edition());
  const past = useAnswer(() => ask({ call: "past" }), state.revision, 150).value;
  const links = useNameLinks(note.text);
  const related = (relations.value?.get(note.id) ?? []).flatMap((id) => library.byId.get(id) ?? []);
  const findings = [...state.snapshot.inbox, ...(past?.set_aside ?? [])].filter((finding) =>
    finding.notes.some((cited) => cited.id === note.id),
  );
  const writes = past?.writes.filter((write) => write.notes.includes(note.id)) ?? [];
  const none = relations.error ?? (relations.value ? "None found." : "Looking…");
  return html`
    <div class="toolbar">
      <h1 class="clip">${note.topic}</h1>
      <span class="spacer" />
      <${BackButton} />
    </div>
    <article class="scroll pane note" tabindex="0" aria-label="Note">
      <p class="meta wrap">${dotted(day(note.created), placeOf(note), ORIGINS[note.origin])}<${OpenFile} note=${note} /></p>
      <${Prose} text=${note.text} spans=${[...found(note.text, words, "i"), ...links]} />
      ${note.cites.length > 0 && html`<p class="meta wrap">Source: ${note.cites.join(", ")}</p>`}
      ${note.tags.length > 0 && html`<p class="tags">${note.tags.map((tag) => html`<span class="tag">${tag}</span>`)}</p>`}
      ${findings.length > 0 && html`<h2>Findings</h2>`}
      ${findings.map((finding) =>
        link(
          finding.title,
          dotted(kindLabel(finding.kind), finding.status !== "pending" && finding.status),
          () => openFinding(finding.id),
        ),
      )}
      <h2>Related notes</h2>
      ${related.map((other) => link(headline(other.text), other.topic, () => update({ note: other.id })))}
      ${!related.length && html`<p class="dim">${none}</p>`}
      <${Versions} note=${note.id} />
      ${writes.length > 0 && html`<h2>History</h2>`}
      ${writes.map((write) =>
        link(`${write.label}: ${write.title}`, moment(write.when), () =>
          update({ view: "history", record: `write-${write.id}` }),
        ),
      )}
    </article>
  `;
}

/**
 * @param {string} text
 * @param {string} detail
 * @param {() => void} onClick
 */
function link(text, detail, onClick) {
  return html`
    <button type="button" class="jump" onClick=${onClick}>
      <span class="clip" dir="auto">${text}</span><span class="clip dim">${detail}</span>
    </button>
  `;
}
