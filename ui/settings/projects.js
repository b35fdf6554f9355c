// Each project's repository, and whether it is compared with the others.

import { tilde } from "../format.js";
import { html } from "../html.js";
import { Button, Check } from "../parts/controls.js";
import { Problems, problemsOf } from "../parts/problems.js";
import { projectIn, state } from "../store.js";
import { Row, save, savePicked } from "./rows.js";

/** @import { Config, Project } from "../types.js" */

export function Projects() {
  const { overview, config } = state.snapshot;
  const seen = overview.last_pass?.repositories.flatMap((repository) => repository.project ?? []) ?? [];
  const names = [...new Set([...seen, ...Object.keys(config.projects)])].filter(Boolean).sort();
  return html`
    <p class="dim">
      ${names.length ? "A project’s notes are checked against its git repository." : "Projects appear here after a scan has found notes that belong to one."}
    </p>
    <${Problems} problems=${problemsOf("repository")} />
    ${names.map((name) => html`<${ProjectRows} key=${name} name=${name} />`)}
  `;
}

/** @param {{ name: string }} props */
function ProjectRows({ name }) {
  const { overview, config } = state.snapshot;
  const found = overview.last_pass?.repositories.find((repository) => repository.project === name);
  const chosen = config.projects[name]?.repository;
  const path = chosen ?? found?.path;
  /** @param {Partial<Project>} changes */
  const set = (changes) => save((config) => Object.assign(projectIn(config, name), changes));
  /** @param {Config} config @param {string} repository */
  const choose = (config, repository) => Object.assign(projectIn(config, name), { repository });
  return html`
    <h2>${name}</h2>
    <${Row} name=${path ? tilde(path) : "No repository chosen"} help=${path ? (chosen ? "Chosen by you" : "Found by helix-bg") : "Its notes are not checked against code."}>
      ${chosen && html`<${Button} label="Forget the repository of ${name}" onClick=${() => set({ repository: null })}>Forget<//>`}
      <${Button} label="Choose the repository of ${name}" onClick=${() => savePicked("folder", choose)}>Choose…<//>
    <//>
    ${
      !path &&
      found?.candidates.map(
        (repository) => html`
          <${Row} name=${tilde(repository)} help="This may be it"><${Button} onClick=${() => set({ repository })}>Use this<//><//>
        `,
      )
    }
    <${Row} name="Read its instruction files and memory">
      <${Check} label="Read the instruction files and memory of ${name}" checked=${!config.projects[name]?.ignore}
        onChange=${(/** @type {boolean} */ on) => set({ ignore: !on })} />
    <//>
    <${Row} name="Compare with other projects">
      <${Check} label="Compare ${name} with other projects" checked=${!config.projects[name]?.private}
        onChange=${(/** @type {boolean} */ on) => set({ private: !on })} />
    <//>
  `;
}
