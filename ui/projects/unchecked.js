// What was not checked, why, and the way to have it checked.

import { sentence } from "../format.js";
import { html } from "../html.js";
import { Button } from "../parts/controls.js";
import { openSettings } from "../parts/problems.js";
import { Row } from "../settings/rows.js";

/** @import { Remedy, Unchecked } from "../types.js" */

/** @type {Record<Remedy, [section: string, label: string]>} */
const REMEDIES = {
  repository: ["projects", "Repositories"],
  sources: ["sources", "Sources"],
  findings: ["findings", "Findings"],
  models: ["models", "Models"],
  judge: ["judge", "Judge"],
};

/** @param {{ all: Unchecked[] }} props */
export function UncheckedRows({ all }) {
  return all.map(({ what, why, remedy }) => {
    const [section, label] = remedy ? REMEDIES[remedy] : ["", ""];
    return html`
      <${Row} name=${what} help=${sentence(why)}>
        ${section && html`<${Button} label="${label} settings" onClick=${() => openSettings(section)}>${label}…<//>`}
      <//>
    `;
  });
}
