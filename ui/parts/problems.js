// What kept the last pass from doing everything: loud if notes are at stake, otherwise quiet.

import { count, sentence, size, tilde } from "../format.js";
import { html } from "../html.js";
import { state, update } from "../store.js";
import { Button } from "./controls.js";
import { missingBytes, underWay } from "./work.js";

/** @import { Problem, ProblemKind } from "../types.js" */

/** @param {ProblemKind[]} kinds */
export function problemsOf(...kinds) {
  const { sources, last_pass } = state.snapshot.overview;
  // With no source left, no pass comes to replace them.
  const problems = (sources.length && last_pass?.problems) || [];
  return kinds.flatMap((kind) => problems.filter((problem) => problem.kind === kind));
}

/** None while a download is due, or while work that will replace them is under way. */
export const modelProblems = () => (missingBytes(false) || underWay() ? [] : problemsOf("model"));

/** @param {string} section */
export const openSettings = (section) => update({ view: "settings", section });

export function Banner() {
  const problems = problemsOf("damaged-log", "unreadable");
  const [first] = problems;
  if (!first || state.view === "settings") return null;
  const more = problems.length > 1 ? ` and ${problems.length - 1} more` : "";
  return html`
    <div class="banner" role="alert">
      <p>
        <strong>${first.kind === "damaged-log" ? "Notes are being lost in" : "Cannot read"} ${tilde(first.source)}${more}</strong>
        <span class="clip" title=${first.message}>${sentence(first.message)}</span>
      </p>
      <${Button} onClick=${() => openSettings("sources")}>Details<//>
    </div>
  `;
}

export function Hints() {
  const { overview, work } = state.snapshot;
  const unchosen = (overview.last_pass?.repositories ?? []).filter(
    (found) => !found.path && found.candidates.length,
  );
  const repositories = Math.max(unchosen.length, problemsOf("repository").length);
  const only = repositories === 1 && unchosen[0]?.project;
  const bytes = work.download ? 0 : missingBytes(false);
  /** @type {[boolean, string, string][]} */
  const hints = [
    [
      bytes > 0,
      "models",
      work.download_error ? "The download failed: try again" : `Download the models (${size(bytes)})`,
    ],
    [modelProblems().length > 0, "models", "A model could not be used"],
    [
      repositories > 0,
      "projects",
      only ? `Choose the repository of ${only}` : `Choose a repository for ${count(repositories, "project")}`,
    ],
  ];
  return hints
    .filter(([applies]) => applies)
    .map(
      ([, section, text]) =>
        html`<button type="button" class="hint clip" onClick=${() => openSettings(section)}>${text}</button>`,
    );
}

/** @param {{ problems: Problem[] }} props */
export function Problems({ problems }) {
  return problems.map(
    (problem) =>
      html`<p class="warning"><strong>${tilde(problem.source)}</strong><br />${sentence(problem.message)}</p>`,
  );
}
