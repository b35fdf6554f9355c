// Approves at once all findings of a kind that lose nothing, after showing every change.

import { ask } from "../bridge.js";
import { count } from "../format.js";
import { useAnswer } from "../hooks.js";
import { html } from "../html.js";
import { Button, Sheet } from "../parts/controls.js";
import { Changes, sourcesOf } from "../parts/diff.js";
import { update } from "../store.js";
import { useState } from "../vendor/hooks.js";
import { approveAll } from "./decisions.js";

/** @import { Finding, Preview } from "../types.js" */

const DUPLICATES = {
  noun: "exact duplicate",
  title: "Retire exact duplicates",
  outcome: "One copy of each note stays",
};
const ADDITIONS = {
  noun: "addition",
  title: "Add notes from other machines",
  outcome: "They are added to the notes",
};

/**
 * The findings of one kind that may be approved at once: duplicates, and then what other machines have added.
 * @param {Finding[]} listed
 */
export function batchOf(listed) {
  const all = listed.filter((finding) => finding.bulk);
  const copies = all.filter((finding) => finding.kind === "duplicate");
  if (copies.length > 1) return { ...DUPLICATES, findings: copies };
  return { ...ADDITIONS, findings: all.filter((finding) => finding.kind !== "duplicate") };
}

/** @param {{ batch: ReturnType<typeof batchOf> }} props */
export function BulkSheet({ batch: { findings, noun, title, outcome } }) {
  const [planned, setPlanned] = useState(0);
  const { value } = useAnswer(() => plan(findings, setPlanned), "");
  const close = () => update({ sheet: "" });
  const apply = () => {
    close();
    approveAll(value?.ready ?? [], noun);
  };
  const changes = value?.preview.changes.length ?? 0;
  const footer = html`<${Button} decides look="primary" disabled=${!changes} onClick=${apply}>${changes ? `Apply ${count(changes, "change")}` : "Apply"}<//>`;
  return html`
    <${Sheet} title=${title} onClose=${close} footer=${footer}>
      <p class="dim">${value ? `${outcome}${changes ? ` in ${sourcesOf(value.preview)}` : ""}.` : `Checking ${planned + 1} of ${findings.length}…`}</p>
      ${value && html`<${Changes} preview=${value.preview} />`}
    <//>
  `;
}

/**
 * @param {Finding[]} findings
 * @param {(done: number) => void} report
 */
async function plan(findings, report) {
  /** @type {Finding[]} */
  const ready = [];
  /** @type {Preview} */
  const preview = { changes: [], warnings: [] };
  for (const [done, finding] of findings.entries()) {
    report(done);
    try {
      const one = await ask({
        call: "preview",
        id: finding.id,
        choice: { action: 1, value: null, skip: [] },
      });
      ready.push(finding);
      preview.changes.push(...one.changes);
      preview.warnings.push(...one.warnings);
    } catch (error) {
      preview.warnings.push(`Left out: ${finding.title}. ${error}`);
    }
  }
  return { ready, preview };
}
