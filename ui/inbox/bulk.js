// Approves all exact duplicates at once, after showing every change.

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

/** @param {{ findings: Finding[] }} props */
export function BulkSheet({ findings }) {
  const [planned, setPlanned] = useState(0);
  const { value } = useAnswer(() => plan(findings, setPlanned), "");
  const close = () => update({ sheet: "" });
  const apply = () => {
    close();
    approveAll(value?.ready ?? []);
  };
  const changes = value?.preview.changes.length ?? 0;
  const footer = html`<${Button} look="primary" disabled=${!changes} onClick=${apply}>${changes ? `Apply ${count(changes, "change")}` : "Apply"}<//>`;
  return html`
    <${Sheet} title="Retire exact duplicates" onClose=${close} footer=${footer}>
      <p class="dim">${value ? `One copy of each note stays${changes ? ` in ${sourcesOf(value.preview)}` : ""}.` : `Checking ${planned + 1} of ${findings.length}…`}</p>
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
