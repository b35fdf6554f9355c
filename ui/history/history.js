// History: every write with its diff, the findings that were set aside, and the share accepted.

import { ask } from "../bridge.js";
import { day, dotted, kindAndProject, kindLabel, moment } from "../format.js";
import { useAnswer } from "../hooks.js";
import { html } from "../html.js";
import { Claim, inline } from "../inbox/claim.js";
import { takeBack } from "../inbox/decisions.js";
import { Evidence } from "../inbox/evidence.js";
import { Button, Empty, Segments } from "../parts/controls.js";
import { Changes, sourcesOf } from "../parts/diff.js";
import { Frame } from "../parts/frame.js";
import { List, rowOf, TALL_ROW } from "../parts/list.js";
import { state, update } from "../store.js";
import { useState } from "../vendor/hooks.js";
import { Acceptance } from "./acceptance.js";

/** @import { Finding, Past, Write } from "../types.js" */
/** @typedef {{ id: string, shelf: string, title: string, detail: string, when: string, write?: Write, finding?: Finding }} Row */

/** @type {Record<string, [string, string]>} */
const NONE = {
  written: ["Nothing written yet", "Each change that you approve is kept here, and can be undone."],
  aside: ["Nothing set aside", "Findings that you dismiss or snooze wait here, and can be brought back."],
};

export function History() {
  const past = useAnswer(() => ask({ call: "past" }), state.revision);
  const [picked, setPicked] = useState("written");
  const all = past.value ? rowsOf(past.value) : [];
  const named = all.find((row) => row.id === state.record || row.write?.finding === state.record);
  const shelf = named?.shelf ?? picked;
  const rows = all.filter((row) => row.shelf === shelf);
  const open = named ?? rows[0];
  /** @param {string} next */
  const pick = (next) => {
    setPicked(next);
    update({ record: "" });
  };

  const side = html`
    <div class="tools">
      <${Segments} label="Show" value=${shelf} onChange=${pick}
        options=${[["written", "Written"], ["aside", "Set aside"], ["accepted", "Accepted"]]} />
    </div>
    <${List} label="History" items=${rows} selected=${open?.id ?? ""} rowHeight=${TALL_ROW}
      row=${(/** @type {Row} */ row) => rowOf(row.title, row.detail, moment(row.when))}
      onSelect=${(/** @type {string} */ record) => update({ record })} />
  `;
  const pane = () => {
    if (past.error) return html`<${Empty} title="The history could not be read" text=${past.error} />`;
    if (shelf === "accepted") return html`<${Acceptance} />`;
    if (open?.write) return html`<${Written} key=${open.id} write=${open.write} />`;
    if (open?.finding)
      return html`<${SetAside} key=${open.id} finding=${open.finding} onRestore=${() => setPicked("aside")} />`;
    return html`<${Empty} title=${past.value ? NONE[shelf]?.[0] : "History"} text=${past.value && NONE[shelf]?.[1]} />`;
  };
  return html`<${Frame} side=${side}>${pane()}<//>`;
}

/**
 * @param {Past} past
 * @returns {Row[]} Newest first.
 */
function rowsOf({ writes, set_aside }) {
  const written = writes
    .toSorted((a, b) => b.id - a.id)
    .map((write) => ({
      id: `write-${write.id}`,
      shelf: "written",
      title: write.title,
      detail: write.label,
      when: write.when,
      write,
    }));
  const aside = set_aside.map((finding) => ({
    id: finding.id,
    shelf: "aside",
    title: finding.title,
    detail: dotted(finding.status === "snoozed" ? "Snoozed" : "Dismissed", kindAndProject(finding)),
    when: finding.decided ?? finding.raised,
    finding,
  }));
  return [...written, ...aside.sort((a, b) => Date.parse(b.when) - Date.parse(a.when))];
}

/** @param {{ write: Write }} props */
function Written({ write }) {
  return html`
    <article class="scroll pane" tabindex="0" aria-label="Write">
      <header class="claim">
        <p class="meta">${dotted(kindLabel(write.kind), moment(write.when))}</p>
        <h1 dir="auto">${inline(write.title)}</h1>
      </header>
      ${write.lost && html`<p class="warning">helix compacted its log at the same moment, and this change was lost.</p>`}
      <section class="change" aria-label="The change">
        <h2>${write.label} · written to ${sourcesOf(write)}</h2>
        <${Changes} preview=${write} />
      </section>
    </article>
    ${
      !write.is_undo &&
      html`
        <div class="decision">
          <${Button} decides disabled=${!write.can_undo || state.busy} onClick=${() => takeBack(write.finding)}>Undo<//>
          <span class="clip dim">${write.can_undo ? "What your agent has written since is kept." : write.lost ? "" : "This was undone."}</span>
        </div>
      `
    }
  `;
}

/** @param {{ finding: Finding, onRestore: () => void }} props */
function SetAside({ finding, onRestore }) {
  const restore = () => {
    onRestore();
    takeBack(finding.id);
  };
  return html`
    <article class="scroll pane" tabindex="0" aria-label="Finding">
      <${Claim} finding=${finding} />
      <${Evidence} finding=${finding} />
    </article>
    <div class="decision">
      <${Button} decides disabled=${state.busy} onClick=${restore}>Bring back<//>
      <span class="clip dim">${finding.status === "snoozed" ? `Snoozed until ${day(finding.snoozed_until)}` : `Dismissed ${day(finding.decided)}`}</span>
    </div>
  `;
}
