// What each agent loads when a conversation starts, against its limits.

import { count, dotted, number, tilde } from "../format.js";
import { html } from "../html.js";

/** @import { Load, LoadedFile } from "../types.js" */

/** From here on, the next few notes may be cut off. */
const NEARLY_FULL = 0.9;

/** @param {LoadedFile} file */
const shareOf = ({ limit }) => (limit ? limit.used / limit.most : 0);

/** @param {LoadedFile} file */
const usedOf = ({ limit }) =>
  limit && `${number(limit.used)} of ${count(limit.most, limit.unit === "lines" ? "line" : "token")}`;

/**
 * One line for each agent, with the file that is nearest to its limit.
 * @param {{ loads: Load[] }} props
 */
export function LoadLines({ loads }) {
  return loads.map(({ agent, tokens, files }) => {
    const [nearest] = files.filter((file) => file.limit).sort((a, b) => shareOf(b) - shareOf(a));
    const told = nearest ? `${nearest.path.split("/").at(-1)}: ${usedOf(nearest)}` : "No limit is known";
    return html`
      <p class="load">
        <span class="clip">${agent} loads ${count(tokens, "token")}</span>
        ${nearest ? html`<${Meter} file=${nearest} />` : html`<span />`}
        <span class="clip dim" title=${told}>${told}</span>
      </p>
    `;
  });
}

/** @param {{ load: Load }} props */
export function LoadedFiles({ load: { agent, tokens, files } }) {
  /** @param {LoadedFile} file */
  const limitOf = (file) => {
    if (file.lost_lines > 0) return `its last ${count(file.lost_lines, "line")} never reach the agent`;
    if (!file.limit || shareOf(file) < NEARLY_FULL) return "";
    return `past the limit, ${file.limit.cuts ? "the rest is cut off" : "the agent warns that it is too long"}`;
  };
  return html`
    <h3>${agent}: about ${count(tokens, "token")}</h3>
    ${files.map(
      (file) => html`
        <div class="setting">
          <div>
            <span>${tilde(file.path)}</span>
            <span class="help">${dotted(file.limit?.unit !== "tokens" && count(file.tokens, "token"), usedOf(file), limitOf(file))}</span>
          </div>
          ${file.limit && html`<${Meter} file=${file} />`}
        </div>
      `,
    )}
  `;
}

/** The words beside it say the same. @param {{ file: LoadedFile }} props */
function Meter({ file }) {
  const share = shareOf(file);
  return html`
    <span class="meter ${share >= NEARLY_FULL ? "full" : ""}" aria-hidden="true">
      <span style=${{ width: `${100 * Math.min(share, 1)}%` }} />
    </span>
  `;
}
