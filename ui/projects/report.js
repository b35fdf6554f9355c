// The report on the projects, and the ways from it to what it speaks of.

import { ask } from "../bridge.js";
import { count, dotted } from "../format.js";
import { useAnswer } from "../hooks.js";
import { state, update } from "../store.js";

/** @import { ProjectReport, ProjectsReport } from "../types.js" */

/** @type {ProjectsReport | undefined} */
let latest;

/** Until the answer comes it gives the last one, so that a view which is opened again does not flicker. */
export function useReport() {
  const { value, error, fresh } = useAnswer(() => ask({ call: "projects" }), state.revision);
  latest = value ?? latest;
  return { report: latest, error, fresh };
}

/** @param {string | null} name */
export const rowId = (name) => `project:${name ?? ""}`;

/** @param {string | null} name */
export const openProject = (name) => update({ view: "projects", project: rowId(name) });

/** @param {ProjectReport} project */
export const nameOf = (project) => project.name ?? "No project";

/** @param {ProjectReport} project */
export const standingOf = ({ faults, suggestions }) =>
  dotted(
    faults.length ? count(faults.length, "open fault") : "No open faults",
    suggestions.length > 0 && count(suggestions.length, "suggestion"),
  );

/**
 * The sources that the user has added, and whose notes are checked against no code.
 * @param {ProjectsReport | undefined} report
 */
export function plainFolders(report) {
  const { overview } = state.snapshot;
  const pool = report?.projects.find((project) => project.name === null);
  if (!pool?.unchecked.some(({ remedy }) => remedy === "repository")) return [];
  const added = overview.sources.filter(({ kind, discovered }) => kind === "markdown" && !discovered);
  return added.map(({ path }) => path).filter((path) => pool.read.some((read) => read.path === path));
}
