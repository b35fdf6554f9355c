// What was found in the usual places: whose each memory folder is, and the folders that are not read.

import { ask } from "../bridge.js";
import { count, sentence, tilde } from "../format.js";
import { useAnswer } from "../hooks.js";
import { html } from "../html.js";
import { Button } from "../parts/controls.js";
import { projectIn, state } from "../store.js";
import { saveAndScan } from "./rows.js";

/** @import { SkippedFolders as Group } from "../types.js" */

const NAMED = 3;

export function useSurvey() {
  const { config, overview } = state.snapshot;
  const key = JSON.stringify([config.sources, config.projects, overview.sources.length]);
  return useAnswer(() => ask({ call: "survey" }), key).value;
}

/** The first few, and the rest on a click. @param {{ names: string[] }} props */
export function Names({ names }) {
  const [named, rest] = [names.slice(0, NAMED).join(", "), names.slice(NAMED)];
  if (!rest.length) return named;
  return html`<details><summary class="sentence">${named} and ${rest.length} more</summary>${rest.join(", ")}</details>`;
}

/** @param {{ groups?: Group[] }} props */
export function SkippedFolders({ groups }) {
  if (!groups?.length) return null;
  return html`
    <h2>Skipped ${count(groups.flatMap((group) => group.paths).length, "folder")}</h2>
    <ul class="skipped">
      ${groups.map((group) => (group.reason === "guarded" ? group.paths.map(guarded) : together(group)))}
    </ul>
  `;
}

/** @param {Group} group */
function together({ why, paths }) {
  return html`<li><div><${Names} names=${paths.map(tilde)} /><p class="dim">${sentence(why)}</p></div></li>`;
}

/** A folder that the settings name is read, and macOS then asks. @param {string} path */
function guarded(path) {
  const read = () =>
    saveAndScan((config) => {
      const parts = path.toLowerCase().split("/");
      const names = [1, 2, parts.length].map((last) =>
        parts.slice(-last).join(" ").trim().split(/\s+/).join("-"),
      );
      const name = names.find((name) => !config.projects[name]?.repository) ?? path;
      projectIn(config, name).repository = tilde(path);
    });
  return html`
    <li>
      <div>${tilde(path)}<p class="dim">macOS asks before it may be read</p></div>
      <${Button} label="Read ${tilde(path)}" onClick=${read}>Read it<//>
    </li>
  `;
}
