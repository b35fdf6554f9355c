// Which notes are read, and which may be written.

import { ask } from "../bridge.js";
import { dotted, tilde } from "../format.js";
import { html } from "../html.js";
import { Button, Check } from "../parts/controls.js";
import { Problems, problemsOf } from "../parts/problems.js";
import { plainFolders, useReport } from "../projects/report.js";
import { complain, state } from "../store.js";
import { giveRepository } from "./projects.js";
import { Row, rowsFor, saveAndScan, scanAgain, withItem } from "./rows.js";
import { SkippedFolders, useSurvey } from "./survey.js";

/** @import { SourceView } from "../types.js" */

export const SOURCE_LABELS = {
  helix: "helix",
  markdown: "Markdown",
  "claude-memory": "Claude Code memory",
  instructions: "Instruction files",
};

export const CONVERSATIONS =
  "What you typed to Claude Code, Codex and Gemini CLI is kept on this machine with the agent’s last words before it, and with secrets masked. A judge that you choose is shown some of it. Switching this off deletes it all.";

export function Sources() {
  const { overview, config } = state.snapshot;
  const plain = plainFolders(useReport().report);
  const survey = useSurvey();
  const recipient = config.judge.may_send_notes_to;
  const sent = recipient
    ? ` Your judge is off this machine (${recipient}), so some of it would be sent there.`
    : "";
  return html`
    <${Problems} problems=${problemsOf("damaged-log", "unreadable", "notice")} />
    ${rowsFor("sources").toggle("discover", "Read the usual places", {
      help: "helix’s folder, your agents’ memory, and the instruction files of your repositories.",
    })}
    ${rowsFor("conversations").toggle("enabled", "Read my conversations", { help: CONVERSATIONS + sent })}
    <div class="buttons"><${AddSource} /></div>
    ${overview.sources.length > 0 && html`<h2>Read</h2>`}
    ${overview.sources
      .toSorted((a, b) => Number(a.discovered) - Number(b.discovered))
      .map(
        (source) =>
          html`<${Source} key=${source.path} source=${source} project=${survey?.memories[source.path]} isPlain=${plain.includes(source.path)} />`,
      )}
    ${config.sources.ignore.map(
      (path) => html`
        <${Row} name=${tilde(path)} help="Ignored">
          <${Button} onClick=${() => saveAndScan(({ sources }) => Object.assign(sources, { ignore: withItem(sources.ignore, path, false) }))}>Read again<//>
        <//>
      `,
    )}
    <${SkippedFolders} groups=${survey?.skipped} />
  `;
}

/** @param {{ source: SourceView, project?: string, isPlain: boolean }} props */
function Source({ source, project, isPlain }) {
  const { path, kind, discovered, read_only } = source;
  /** @param {import("../types.js").SourceChange} change */
  const change = (change) => ask({ call: "change-source", path, change }).then(scanAgain, complain);
  const offer = html`
    No code is checked. <${Button} look="quiet" label="Choose the repository of ${tilde(path)}" onClick=${() => giveRepository(path)}>Choose its repository…<//>
  `;
  const help = dotted(SOURCE_LABELS[kind], project ? tilde(path) : discovered && "found");
  return html`
    <${Row} name=${project ?? tilde(path)} help=${isPlain ? offer : help}>
      <${Check} checked=${read_only} onChange=${(/** @type {boolean} */ on) => change(on ? "read-only" : "writable")}>Read-only<//>
      <${Button} onClick=${() => change("remove")}>${discovered ? "Ignore" : "Remove"}<//>
    <//>
  `;
}

export function AddSource() {
  /** @param {"folder" | "markdown"} wanted */
  const add = async (wanted) => {
    const path = await ask({ call: "pick", wanted });
    if (!path) return;
    await ask({ call: "change-source", path, change: "add" });
    scanAgain();
  };
  return html`
    <${Button} onClick=${() => add("folder").catch(complain)}>Add a folder…<//>
    <${Button} onClick=${() => add("markdown").catch(complain)}>Add a file…<//>
  `;
}
