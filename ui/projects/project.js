// One project: its week, what is loaded and read, its faults, and what was not checked.

import { count, dotted, kindLabel, tilde } from "../format.js";
import { html } from "../html.js";
import { openFinding } from "../inbox/queue.js";
import { Button } from "../parts/controls.js";
import { ProjectRows } from "../settings/projects.js";
import { Row } from "../settings/rows.js";
import { SOURCE_LABELS } from "../settings/sources.js";
import { state, update } from "../store.js";
import { Jump, Week } from "./briefing.js";
import { LoadedFiles } from "./loads.js";
import { Trend } from "./plot.js";
import { nameOf, standingOf } from "./report.js";
import { UncheckedRows } from "./unchecked.js";

/** @import { ProjectReport, ProjectsReport, SourceRead } from "../types.js" */

const FAULTS_LISTED = 8;

/** @param {{ project: ProjectReport, report: ProjectsReport }} props */
export function ProjectPane({ project, report }) {
  const { name, read, loads } = project;
  const unchecked = [...project.unchecked, ...report.unchecked];
  return html`
    <header>
      <h1 dir="auto">${nameOf(project)}</h1>
      <p class="meta wrap">${dotted(count(project.notes, "note"), standingOf(project))}</p>
      ${name === null && html`<p class="dim">Notes for every project or for none, and findings that span several.</p>`}
    </header>
    <${Week} briefing=${project.briefing} />
    <${Trend} trend=${project.trend} tokens="Tokens loaded" />
    ${name !== null && html`<h2 id="loaded">Loaded at the start of every conversation</h2>`}
    ${loads.map((load) => html`<${LoadedFiles} load=${load} />`)}
    ${name !== null && !loads.length && html`<p class="dim">No instruction file or memory index was found for it.</p>`}
    <${Faults} project=${project} />
    ${read.length > 0 && html`<h2>Read</h2>`}
    ${read.map((source) => html`<${Row} name=${tilde(source.path)} help=${contentsOf(source)} />`)}
    ${unchecked.length > 0 && html`<h2>Not checked</h2>`}
    <${UncheckedRows} all=${unchecked} />
    ${name !== null && html`<h2>Settings</h2><${ProjectRows} name=${name} report=${report} />`}
  `;
}

/** @param {SourceRead} source */
function contentsOf({ kind, path, notes, files, first_files }) {
  const names = first_files.map((file) =>
    file.startsWith(`${path}/`) ? file.slice(path.length + 1) : tilde(file),
  );
  const listed = files > names.length ? count(files, "file") : names.join(", ");
  const isItself = files === 0 || (files === 1 && first_files[0] === path);
  return dotted(SOURCE_LABELS[kind], `${count(notes, "note")}${isItself ? "" : ` in ${listed}`}`);
}

/** @param {{ project: ProjectReport }} props */
function Faults({ project: { name, faults } }) {
  if (!faults.length) return null;
  const pending = state.snapshot.inbox.filter((finding) => faults.includes(finding.id));
  const snoozed = faults.filter((id) => !pending.some((finding) => finding.id === id));
  const [next] = pending;
  const review = () => {
    const order = state.snapshot.inbox.map((finding) => finding.id);
    update({ order, filter: { open: name !== null, text: "", kind: "", project: name ?? "" } });
    if (next) openFinding(next.id);
  };
  return html`
    <h2>Open faults</h2>
    ${pending
      .slice(0, FAULTS_LISTED)
      .map(
        ({ id, title, kind }) =>
          html`<${Jump} text=${title} detail=${kindLabel(kind)} onClick=${() => openFinding(id)} />`,
      )}
    <div class="buttons">
      ${next && html`<${Button} onClick=${review}>Review in the inbox<//>`}
      ${snoozed.length > 0 && html`<${Button} onClick=${() => openFinding(snoozed[0] ?? "")}>${snoozed.length} snoozed<//>`}
    </div>
  `;
}
