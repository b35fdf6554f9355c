// The briefing. A sentence leads to its evidence, or unfolds it where there are several pieces.

import { number, plain } from "../format.js";
import { html } from "../html.js";
import { openFinding } from "../inbox/queue.js";
import { update } from "../store.js";
import { openProject } from "./report.js";

/** @import { Briefing, BriefingLine, Citation } from "../types.js" */

/** @type {[keyof Briefing, string, string][]} */
const PARTS = [
  ["changed", "What changed this week", "Nothing."],
  ["learned", "What was learned", "Nothing new."],
  ["matters", "What matters most", "Nothing to review."],
];

/** @param {{ briefing: Briefing }} props */
export function Week({ briefing }) {
  return PARTS.map(
    ([part, heading, none]) => html`
      <section class="briefing" data-part=${part}>
        <h2>${heading}</h2>
        ${briefing[part].map((line, at) => html`<${Line} key=${at} line=${line} />`)}
        ${!briefing[part].length && html`<p class="dim">${none}</p>`}
      </section>
    `,
  );
}

/** @param {{ line: BriefingLine }} props */
function Line({ line: { text, evidence, more } }) {
  const [first, second] = evidence;
  if (first && !second && !more) {
    return html`<button type="button" class="sentence" dir="auto" title=${first.place} onClick=${() => follow(first)}>${plain(text)}</button>`;
  }
  return html`
    <details>
      <summary class="sentence" dir="auto">${text}</summary>
      <div class="cited">
        ${evidence.map((citation) => html`<${Jump} text=${citation.label} detail=${citation.place.split("/").slice(-2).join("/")} onClick=${() => follow(citation)} />`)}
        ${more > 0 && html`<p class="dim">and ${number(more)} more</p>`}
      </div>
    </details>
  `;
}

/** @param {{ text: string, detail?: string, onClick: () => void }} props */
export function Jump({ text, detail, onClick }) {
  return html`
    <button type="button" class="jump" title=${text} onClick=${onClick}>
      <span class="clip" dir="auto">${plain(text)}</span><span class="clip dim">${detail}</span>
    </button>
  `;
}

/** @param {Citation} citation */
function follow({ of, id }) {
  if (of === "finding") openFinding(id);
  else if (of === "note") update({ view: "notes", note: id, query: "" });
  else {
    openProject(id);
    queueMicrotask(() => document.getElementById("loaded")?.scrollIntoView());
  }
}
