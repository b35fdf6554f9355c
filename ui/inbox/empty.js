// What the inbox says when no finding is open.

import { ask } from "../bridge.js";
import { count, moment, sentence, tilde } from "../format.js";
import { html } from "../html.js";
import { Button, Empty } from "../parts/controls.js";
import { openSettings, problemsOf } from "../parts/problems.js";
import { Bar, download, scan, underWay } from "../parts/work.js";
import { plainFolders, useReport } from "../projects/report.js";
import { giveRepository } from "../settings/projects.js";
import { AddSource } from "../settings/sources.js";
import { state, update } from "../store.js";
import { clearFilter } from "./queue.js";

export function NoFinding() {
  const { overview, work } = state.snapshot;
  const pass = overview.last_pass;
  const busy = underWay();
  if (state.order.length) {
    return html`<${Empty} title="No finding matches"><${Button} onClick=${clearFilter}>Clear the filter<//><//>`;
  }
  if (busy && (work.download || overview.sources.length)) {
    return html`
      <${Empty} title=${work.download ? "Getting the models" : "Checking your notes"} text=${busy.text}
        extra=${html`<${Bar} share=${busy.share} label="Progress" />`}>
        ${work.download && html`<${Button} onClick=${() => ask({ call: "stop-download" })}>Stop<//>`}
      <//>
    `;
  }
  if (work.download_error) {
    return html`
      <${Empty} title="The download did not finish" text=${sentence(work.download_error)}>
        <${Button} look="primary" onClick=${() => download(false)}>Try again<//>
      <//>
    `;
  }
  if (!overview.sources.length) {
    return html`
      <${Empty} title="No notes found"
        text="helix-bg looked for a helix folder, Claude Code’s memory, and CLAUDE.md or AGENTS.md in your repositories. Show it where your notes are.">
        <${AddSource} />
      <//>
    `;
  }
  if (!pass) {
    return html`
      <${Empty} title="Not checked yet" text=${work.activity.text}><${Button} look="primary" onClick=${scan}>Scan now<//><//>
    `;
  }
  if (!pass.stats.notes && problemsOf("unreadable").length) {
    return html`
      <${Empty} title="Your notes could not be read" text="Nothing was changed, and your decisions are kept.">
        <${Button} look="primary" onClick=${scan}>Try again<//>
        <${Button} onClick=${() => openSettings("sources")}>Sources<//>
      <//>
    `;
  }
  const text = `${count(pass.stats.notes, "note")}, last checked ${moment(pass.finished)}. helix-bg looks again when they change and the machine is idle.`;
  return html`<${AllClear} text=${text} />`;
}

/** Silence about code that was never checked would read as good news. @param {{ text: string }} props */
function AllClear({ text }) {
  const { report } = useReport();
  const plain = plainFolders(report);
  const lacking = report?.projects.filter(
    (it) => it.name && it.unchecked.some(({ remedy }) => remedy === "repository"),
  );
  const names = [...plain.map(tilde), ...(lacking?.map((project) => project.name) ?? [])];
  const whose = names.length > 2 ? `${names[0]} and ${names.length - 1} others` : names.join(" and ");
  const [only] = names.length === 1 ? plain : [];
  return html`
    <${Empty} title="Nothing to review" text=${text} extra=${names.length > 0 && html`<p>No code was checked for ${whose}.</p>`}>
      ${names.length > 0 && html`<${Button} look="primary" onClick=${() => (only ? giveRepository(only) : openSettings("projects"))}>Choose a repository…<//>`}
      <${Button} onClick=${() => update({ view: "projects", project: "" })}>What was checked<//>
    <//>
  `;
}
