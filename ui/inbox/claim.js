// A finding's claim, with who judged or worded it.

import { kindAndProject, plain } from "../format.js";
import { html } from "../html.js";

/** @import { Finding } from "../types.js" */

const AUTHORS = { model: "Worded by the local model", agent: "Worded by your agent" };

/** @param {{ finding: Finding }} props */
export function Claim({ finding }) {
  const judged = /** @type {{ by: string, reason: string } | undefined} */ (finding.detail.judged);
  // The summary ends on the same, for readers that show nothing else.
  const summary = judged ? finding.summary.split(` Judged by ${judged.by}`, 1)[0] : finding.summary;
  return html`
    <header class="claim">
      <p class="meta">
        <span class="clip">${kindAndProject(finding)}</span>
        ${judged && !judged.reason && html`<span class="tag">Judged by ${judged.by}</span>`}
        ${finding.worded_by && html`<span class="tag">${AUTHORS[finding.worded_by]}</span>`}
      </p>
      <h1 dir="auto">${inline(finding.title)}</h1>
      ${summary && html`<p dir="auto">${inline(summary)}</p>`}
      ${judged?.reason && html`<p class="byline" dir="auto"><b>Judged by ${judged.by}:</b> “${inline(judged.reason)}”</p>`}
      ${finding.reopened && html`<p class="byline">${finding.reopened}</p>`}
    </header>
  `;
}

/**
 * A line that quotes bits of notes, and so may hold half of any Markdown.
 * @param {string} text
 */
export function inline(text) {
  const parts = text.split(/`([^`\n]+)`/);
  return parts.map((part, at) => (at % 2 ? html`<code>${part}</code>` : plain(part)));
}
