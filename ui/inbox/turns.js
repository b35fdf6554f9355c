// What the user typed to their agents, again and again.

import { count, day, dotted } from "../format.js";
import { html } from "../html.js";
import { Button } from "../parts/controls.js";
import { Prose } from "../parts/prose.js";
import { excerpt, found } from "../parts/spans.js";
import { useState } from "../vendor/hooks.js";

/** @typedef {{ id: string, time: string | null, project: string | null, text: string, before?: string }} Turn */

const FIRST_TURNS = 4;
const ROOM = { rows: 2, columns: 90 };

/** @param {{ turns: Turn[], facts: string[] }} props Each fact quotes the sentence of a turn that gives the rule. */
export function Turns({ turns, facts }) {
  const [all, setAll] = useState(false);
  const said = facts.map((fact) => fact.match(/“(.*?)…?”$/s)?.[1] ?? "");
  const newestFirst = turns.toSorted((a, b) => Date.parse(b.time ?? "") - Date.parse(a.time ?? "") || 0);
  const rest = all ? 0 : turns.length - FIRST_TURNS;
  return html`
    ${newestFirst.slice(0, all ? undefined : FIRST_TURNS).map(({ id, time, project, text, before }) => {
      const spans = found(text, said);
      return html`
        <div key=${id} class="quote turn">
          <p class="meta">
            <b>You</b><span class="when">${dotted(day(time), project)}</span>
            ${before && html`<span class="clip" title=${before}>after the agent’s “${before}”</span>`}
          </p>
          <${Prose} text=${text} spans=${spans} parts=${all ? undefined : excerpt(text, spans, ROOM)} />
        </div>
      `;
    })}
    ${rest > 0 && html`<${Button} look="quiet" onClick=${() => setAll(true)}>Show ${count(rest, "more time")}<//>`}
  `;
}
