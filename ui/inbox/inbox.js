// The inbox: the queue of findings, and the one that is open.

import { age, count, kindAndProject, kindLabel } from "../format.js";
import { useKeys, withValue } from "../hooks.js";
import { html } from "../html.js";
import { Button } from "../parts/controls.js";
import { Frame } from "../parts/frame.js";
import { List, rowOf, TALL_ROW } from "../parts/list.js";
import { typeset } from "../parts/prose.js";
import { state, update } from "../store.js";
import { BulkSheet, batchOf } from "./bulk.js";
import { NoFinding } from "./empty.js";
import { clearFilter, matching, newCount, queue, showNew } from "./queue.js";
import { Review } from "./review.js";

/** @import { Finding } from "../types.js" */

export function Inbox() {
  const { rows, rest, open } = queue();
  // The next finding's notes are set while this one is read.
  const next = open && rows[rows.indexOf(open) + 1];
  for (const note of next?.notes.slice(0, 8) ?? []) typeset(note.text);
  const fresh = newCount();
  const batch = batchOf(matching());
  useKeys({ "/": openFilter, "Mod+f": openFilter, Escape: clearFilter, n: fresh > 0 && showNew });

  const side = html`
    ${(state.order.length > 0 || state.filter.open) && html`<${Filter} />`}
    ${fresh > 0 && html`<button type="button" class="fresh" aria-keyshortcuts="N" onClick=${showNew}>${fresh} new</button>`}
    <${List} label="Findings" items=${rows} selected=${open?.id ?? ""} rowHeight=${TALL_ROW}
      row=${(/** @type {Finding} */ finding) => rowOf(finding.title, kindAndProject(finding), age(finding.raised))}
      onSelect=${(/** @type {string} */ finding) => update({ finding })}
      onPastEnd=${() => rest[0] && update({ expanded: true, finding: rest[0].id })}>
      <div class="after">
        ${rest.length > 0 && html`<${Button} look="quiet" onClick=${() => update({ expanded: true })}>Show ${rest.length} more<//>`}
        ${
          batch.findings.length > 1 &&
          html`<${Button} look="quiet" onClick=${() => update({ sheet: "bulk" })}>Review ${count(batch.findings.length, batch.noun)} at once<//>`
        }
      </div>
    <//>
  `;
  return html`
    <${Frame} side=${side}>
      ${open ? html`<${Review} key=${open.id} finding=${open} />` : html`<${NoFinding} />`}
      ${state.sheet === "bulk" && html`<${BulkSheet} batch=${batch} />`}
    <//>
  `;
}

function openFilter() {
  setFilter({ open: true });
  queueMicrotask(() => document.getElementById("filter")?.focus());
}

/** @param {Partial<typeof state.filter>} changes */
function setFilter(changes) {
  update({ filter: { ...state.filter, ...changes } });
}

function Filter() {
  const { open, text, kind, project } = state.filter;
  const { inbox } = state.snapshot;
  const kinds = state.snapshot.kinds.filter(
    ([name]) => name === kind || inbox.some((finding) => finding.kind === name),
  );
  const projects = [...new Set([project, ...inbox.map((finding) => finding.project)].filter(Boolean))].sort();
  /** @param {KeyboardEvent & { target: HTMLElement }} event */
  const leave = (event) => {
    if (event.key === "Escape") clearFilter();
    const inText = event.target.id === "filter" && ["Enter", "ArrowDown"].includes(event.key);
    if (!inText && event.key !== "Escape") return;
    // Otherwise the key would go on to the open finding.
    event.preventDefault();
    event.target.blur();
  };
  return html`
    <div class="tools" role="search" onKeyDown=${leave}>
      <input id="filter" type="search" placeholder="Filter" aria-label="Filter findings" spellcheck=${false} value=${text}
        onFocus=${() => setFilter({ open: true })} onInput=${withValue((text) => setFilter({ text }))} />
      ${
        open &&
        html`
          <select aria-label="Kind" value=${kind} onChange=${withValue((kind) => setFilter({ kind }))}>
            <option value="">All kinds</option>
            ${kinds.map(([name]) => html`<option value=${name}>${kindLabel(name)}</option>`)}
          </select>
          <select aria-label="Project" value=${project} onChange=${withValue((project) => setFilter({ project }))}>
            <option value="">All projects</option>
            ${projects.map((name) => html`<option value=${name}>${name}</option>`)}
          </select>
        `
      }
    </div>
  `;
}
