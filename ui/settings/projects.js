// Each project's repository, and whether it is compared with the others.

import { ask } from "../bridge.js";
import { tilde } from "../format.js";
import { html } from "../html.js";
import { Button, Check } from "../parts/controls.js";
import { Problems, problemsOf } from "../parts/problems.js";
import { plainFolders, useReport } from "../projects/report.js";
import { complain, projectIn, state } from "../store.js";
import { useRef } from "../vendor/hooks.js";
import { Row, saveAndScan, scanAgain } from "./rows.js";

/** @import { Project, ProjectsReport } from "../types.js" */

export function Projects() {
  const { report } = useReport();
  const seen = report?.projects.flatMap((project) => project.name ?? []) ?? [];
  const names = [...new Set([...seen, ...Object.keys(state.snapshot.config.projects)])]
    .filter(Boolean)
    .sort();
  const plain = plainFolders(report);
  /** @param {string} name */
  const lacksCode = (name) =>
    report?.projects.some(
      (it) => it.name === name && it.unchecked.some(({ remedy }) => remedy === "repository"),
    );
  // Those that need a choice come first, and keep their places while it is made.
  const needy = useRef(/** @type {string[] | undefined} */ (undefined));
  needy.current ??= report && names.filter(lacksCode);
  const ordered = [...new Set([...(needy.current ?? []), ...names])];
  return html`
    <p class="dim">
      ${names.length || plain.length ? "A project’s notes are checked against its git repository." : "Projects appear here after a scan has found notes that belong to one."}
    </p>
    <${Problems} problems=${problemsOf("repository")} />
    ${plain.length > 0 && html`<h2>Notes with no repository</h2>`}
    ${plain.map(
      (source) => html`
        <${Row} name=${tilde(source)} help="They are not checked against code.">
          <${Button} label="Choose the repository of ${tilde(source)}" onClick=${() => giveRepository(source)}>Choose…<//>
        <//>
      `,
    )}
    ${ordered.map((name) => html`<h2 key="heading ${name}">${name}</h2><${ProjectRows} key=${name} name=${name} report=${report} />`)}
  `;
}

/**
 * Asks which repository the notes of a plain folder are about.
 * @param {string} source
 */
export async function giveRepository(source) {
  const repository = await ask({ call: "pick", wanted: "folder" }).catch(complain);
  if (repository) await ask({ call: "give-repository", source, repository }).then(scanAgain, complain);
}

/** @param {{ name: string, report?: ProjectsReport }} props */
export function ProjectRows({ name, report }) {
  const { overview, config } = state.snapshot;
  const own = config.projects[name];
  const path = own?.repository ?? report?.projects.find((project) => project.name === name)?.repository;
  const candidates = overview.last_pass?.repositories.find((found) => found.project === name)?.candidates;
  /** @param {Partial<Project>} changes */
  const set = (changes) => saveAndScan((config) => Object.assign(projectIn(config, name), changes));
  const choose = async () => {
    const repository = await ask({ call: "pick", wanted: "folder" }).catch(complain);
    if (repository) await set({ repository: tilde(repository) });
  };
  /** @param {string} source */
  const detach = (source) =>
    ask({ call: "give-repository", source, repository: null }).then(scanAgain, complain);
  const origin = own?.repository ? "Chosen by you" : "Found by helix-bg";
  return html`
    <${Row} name=${path ? tilde(path) : "No repository chosen"} help=${path ? origin : "Its notes are not checked against code."}>
      ${own?.repository && html`<${Button} label="Forget the repository of ${name}" onClick=${() => set({ repository: null })}>Forget<//>`}
      <${Button} label="Choose the repository of ${name}" onClick=${choose}>Choose…<//>
    <//>
    ${
      !path &&
      candidates?.map(
        (repository) => html`
          <${Row} name=${tilde(repository)} help="This may be it"><${Button} onClick=${() => set({ repository })}>Use this<//><//>
        `,
      )
    }
    ${own?.notes?.map(
      (source) => html`
        <${Row} name=${tilde(source)} help="You said that these notes are about it">
          <${Button} label="Take ${tilde(source)} out of ${name}" onClick=${() => detach(source)}>Take out<//>
        <//>
      `,
    )}
    <${Row} name="Read its instruction files and memory">
      <${Check} label="Read the instruction files and memory of ${name}" checked=${!own?.ignore}
        onChange=${(/** @type {boolean} */ on) => set({ ignore: !on })} />
    <//>
    <${Row} name="Compare with other projects, and show to a judge">
      <${Check} label="Compare ${name} with other projects" checked=${!own?.private}
        onChange=${(/** @type {boolean} */ on) => set({ private: !on })} />
    <//>
  `;
}
