// The Projects view: the week's briefing above a row for each project, or one project.

import { count, dotted, moment, sentence } from "../format.js";
import { html } from "../html.js";
import { Button, Empty } from "../parts/controls.js";
import { Frame } from "../parts/frame.js";
import { List, rowOf } from "../parts/list.js";
import { Bar, scan, underWay } from "../parts/work.js";
import { AddSource, SOURCE_LABELS } from "../settings/sources.js";
import { SkippedFolders, useSurvey } from "../settings/survey.js";
import { state, update } from "../store.js";
import { useMemo } from "../vendor/hooks.js";
import { Week } from "./briefing.js";
import { LoadLines } from "./loads.js";
import { Trend } from "./plot.js";
import { ProjectPane } from "./project.js";
import { nameOf, openProject, rowId, standingOf, useReport } from "./report.js";
import { UncheckedRows } from "./unchecked.js";

/** @import { ProjectReport, ProjectsReport } from "../types.js" */
/** @typedef {{ id: string, title: string, notes: number, faults: number }} Item */

const ALL = "all";
const ROW = 52;
const UNCHECKED_NAMED = 2;

export function Projects() {
  const { report, error } = useReport();
  const projects = report?.projects ?? [];
  const open = projects.find((project) => rowId(project.name) === state.project);
  /** @param {string} id @param {string} title @param {ProjectReport[]} members */
  const item = (id, title, members) => ({
    id,
    title,
    notes: members.reduce((sum, project) => sum + project.notes, 0),
    faults: members.reduce((sum, project) => sum + project.faults.length, 0),
  });
  const items = projects.map((project) => item(rowId(project.name), nameOf(project), [project]));
  /** @param {Item} item */
  const row = ({ title, notes, faults }) =>
    rowOf(title, count(notes, "note"), faults ? count(faults, "fault") : "");
  const side = html`
    <${List} label="Projects" items=${items.length ? [item(ALL, "All projects", projects), ...items] : []}
      selected=${open ? state.project : ALL} rowHeight=${ROW} row=${row}
      onSelect=${(/** @type {string} */ project) => update({ project })} />
  `;
  // The progress of a pass draws the window several times a second, and changes none of the rows.
  const overview = useMemo(() => report && html`<${Overview} report=${report} />`, [report]);
  const pane = () => {
    if (error) return html`<${Empty} title="The projects could not be read" text=${sentence(error)} />`;
    if (!report) return html`<${Empty} title="Projects" />`;
    if (!projects.length) return html`<${NoProjects} report=${report} />`;
    return html`
      <article key=${open ? state.project : ALL} class="scroll pane settings projects" tabindex="0" aria-label=${open ? nameOf(open) : "All projects"}>
        ${open ? html`<${ProjectPane} project=${open} report=${report} />` : overview}
      </article>
    `;
  };
  return html`<${Frame} side=${side}>${pane()}<//>`;
}

/** @param {{ report: ProjectsReport }} props */
function NoProjects({ report }) {
  const busy = underWay();
  if (!state.snapshot.overview.sources.length) {
    return html`<${Empty} title="No notes found" text="Show helix-bg where your notes are."><${AddSource} /><//>`;
  }
  if (busy) {
    return html`<${Empty} title="Checking your notes" text=${busy.text} extra=${html`<${Bar} share=${busy.share} label="Progress" />`} />`;
  }
  return html`
    <${Empty} title=${report.checked ? "No notes yet" : "Not checked yet"} text="Each project appears here once its notes have been read.">
      <${Button} look="primary" onClick=${scan}>Scan now<//>
    <//>
  `;
}

/** @param {{ report: ProjectsReport }} props */
function Overview({ report: { checked, briefing, trend, projects, unchecked } }) {
  const survey = useSurvey();
  const isOne = projects.filter((project) => project.loads.length).length === 1;
  return html`
    <header>
      <h1>Your agents’ memory</h1>
      <p class="meta">${checked && `Notes last read ${moment(checked)}`}</p>
    </header>
    <${Week} briefing=${briefing} />
    <${Trend} trend=${trend} tokens=${isOne ? "Tokens loaded" : "Most tokens loaded"} />
    <h2>Projects</h2>
    <ul>${projects.map((project) => html`<${ProjectRow} key=${project.name} project=${project} />`)}</ul>
    ${unchecked.length > 0 && html`<h2>Not checked anywhere</h2>`}
    <${UncheckedRows} all=${unchecked} />
    <${SkippedFolders} groups=${survey?.skipped} />
  `;
}

/** @param {{ project: ProjectReport }} props */
function ProjectRow({ project }) {
  const { name, notes, read, loads, unchecked } = project;
  const places = read.map(({ kind, path, files, first_files }) => {
    if (kind === "helix") return SOURCE_LABELS.helix;
    if (files === 1) return first_files[0]?.split("/").at(-1);
    return `${count(files, "file")} ${kind === "markdown" ? `in ${path.split("/").at(-1)}` : `of ${kind === "instructions" ? "instructions" : "memory"}`}`;
  });
  const told = notes
    ? `${count(notes, "note")} read: ${[...new Set(places)].join(", ")}`
    : "No notes of its own";
  const more = unchecked.length - UNCHECKED_NAMED;
  return html`
    <li class="project">
      <button type="button" onClick=${() => openProject(name)}>
        <b class="clip" dir="auto">${nameOf(project)}</b><span class=${project.faults.length ? "" : "dim"}>${standingOf(project)}</span>
      </button>
      <p class="clip dim" title=${told}>${told}</p>
      <${LoadLines} loads=${loads} />
      ${unchecked.slice(0, UNCHECKED_NAMED).map(({ what, why }) => html`<p class="dim">${dotted(`Not checked: ${what}`, sentence(why))}</p>`)}
      ${more > 0 && html`<p class="dim">and ${more} more</p>`}
    </li>
  `;
}
