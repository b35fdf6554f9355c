// How many findings of each kind the user has accepted.

import { kindLabel, number } from "../format.js";
import { html } from "../html.js";
import { Empty } from "../parts/controls.js";
import { state } from "../store.js";

export function Acceptance() {
  const rows = state.snapshot.overview.acceptance.filter((row) => row.approved + row.dismissed > 0);
  const why = "A kind that you keep dismissing sinks in the inbox and stops notifying.";
  if (!rows.length) return html`<${Empty} title="No decisions yet" text=${why} />`;
  return html`
    <article class="scroll pane" tabindex="0" aria-label="Accepted by kind">
      <header class="claim"><h1>What you accept</h1><p class="dim">${why}</p></header>
      <table class="shares">
        ${rows.map(
          ({ kind, approved, dismissed }) => html`
            <tr>
              <th scope="row">${kindLabel(kind)}</th>
              <td><div class="bar"><div style=${{ width: `${(100 * approved) / (approved + dismissed)}%` }} /></div></td>
              <td>${number(approved)} of ${number(approved + dismissed)}</td>
            </tr>
          `,
        )}
      </table>
    </article>
  `;
}
