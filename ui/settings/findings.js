// Which kinds of finding are raised, and where.

import { ask } from "../bridge.js";
import { html } from "../html.js";
import { muteScope } from "../inbox/decisions.js";
import { Button, Check } from "../parts/controls.js";
import { complain, state } from "../store.js";
import { Row, rowsFor, save, withItem } from "./rows.js";

/** @import { Kind } from "../types.js" */

/** @type {Partial<Record<Kind, string>>} */
const MEANINGS = {
  decay: "Notes cite code that has since changed.",
  contradiction: "A newer note overrules an older one.",
  drift: "One idea goes by several names.",
  theme: "Recent notes belong together and have no topic.",
  "cross-project": "Two projects solved one problem differently.",
  duplicate: "Notes say the same.",
  overlap: "Two topics should be one.",
  link: "Notes belong together and do not refer to each other.",
  gap: "Something deserves a note and has none.",
  pattern: "A practice recurs across notes.",
  quality: "Noise, a stored secret, or a broken memory index.",
  digest: "What one working session learned.",
  proposal: "Your agent proposes a note.",
  rule: "You keep telling the agent something that no note says.",
  incoming: "What your other machines have changed, through bundles or sync.",
};

export function Findings() {
  const { config, kinds } = state.snapshot;
  const muted = Object.entries(config.projects).flatMap(
    ([project, settings]) => settings?.muted.map((kind) => ({ project, kind })) ?? [],
  );
  /** @param {Kind} kind @param {boolean} on */
  const raise = (kind, on) =>
    save(({ findings }) => Object.assign(findings, { disabled: withItem(findings.disabled, kind, !on) }));
  return html`
    ${rowsFor("findings").amount("snooze_days", "Snooze for", { unit: "days", min: 1, max: 3650 })}
    ${muted.length > 0 && html`<h2>Muted</h2>`}
    ${muted.map(
      ({ project, kind }) => html`
        <${Row} name=${muteScope({ kind, project })}>
          <${Button} onClick=${() => ask({ call: "mute", kind, project, muted: false }).catch(complain)}>Unmute<//>
        <//>
      `,
    )}
    <h2>Kinds</h2>
    ${kinds.map(
      ([kind, label]) => html`
        <${Row} name=${label} help=${MEANINGS[kind]}>
          <${Check} label=${label} checked=${!config.findings.disabled.includes(kind)} onChange=${(/** @type {boolean} */ on) => raise(kind, on)} />
        <//>
      `,
    )}
  `;
}
