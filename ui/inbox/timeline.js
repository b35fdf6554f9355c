// When each name for one thing was in use, with a quote for each.

import { count, day } from "../format.js";
import { html } from "../html.js";
import { highlight } from "../parts/note.js";
import { useState } from "../vendor/hooks.js";

/** @import { Term } from "../types.js" */

/** @param {{ terms: Term[] }} props */
export function Timeline({ terms }) {
  const times = terms.flatMap((term) => term.uses.flatMap((use) => (use.when ? [Date.parse(use.when)] : [])));
  const [start, end] = [Math.min(...times), Math.max(...times)];
  /** @param {string} when */
  const place = (when) => (end > start ? (100 * (Date.parse(when) - start)) / (end - start) : 50);
  return html`
    <div class="timeline">
      ${terms.map((term) => html`<${Track} key=${term.term} term=${term} place=${place} />`)}
      ${times.length > 0 && html`<p class="meta"><span>${day(start)}</span><span>${day(end)}</span></p>`}
    </div>
  `;
}

/** @param {{ term: Term, place: (when: string) => number }} props */
function Track({ term, place }) {
  const [pointed, setPointed] = useState(term.uses.length - 1);
  const quoted = term.uses[pointed];
  const dots = term.uses.map(
    (use, at) =>
      use.when &&
      html`<circle cx="${place(use.when)}%" cy="9" r=${at === pointed ? 5 : 4} class=${at === pointed ? "pointed" : ""}
        onMouseEnter=${() => setPointed(at)}><title>${day(use.when)}</title></circle>`,
  );
  const span = `from ${day(term.uses[0]?.when ?? null)} to ${day(term.uses.at(-1)?.when ?? null)}`;
  return html`
    <div class="term">
      <h2 class="topic"><span class="clip">${term.term}</span><span class="dim">${count(new Set(term.uses.map((use) => use.note)).size, "note")}</span></h2>
      ${dots.some(Boolean) && html`<svg role="img" aria-label="Used ${span}"><line x1="0" x2="100%" y1="9" y2="9" />${dots}</svg>`}
      ${quoted && html`<p class="text" dir="auto">${highlight(quoted.quote, [term.term], "i")}</p>`}
    </div>
  `;
}
