// Which notes are read, and which may be written.

import { ask } from "../bridge.js";
import { dotted, tilde } from "../format.js";
import { html } from "../html.js";
import { Button, Check } from "../parts/controls.js";
import { Problems, problemsOf } from "../parts/problems.js";
import { scan } from "../parts/work.js";
import { complain, state } from "../store.js";
import { Row, rowsFor, save, withItem } from "./rows.js";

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
  return html`
    <${Problems} problems=${problemsOf("damaged-log", "unreadable", "notice")} />
    ${rowsFor("sources").toggle("discover", "Read the usual places", {
      help: "helix’s folder, your agents’ memory, and the instruction files of your repositories.",
    })}
    ${rowsFor("conversations").toggle("enabled", "Read my conversations", { help: CONVERSATIONS })}
    ${overview.sources.map((source) => html`<${Source} key=${source.path} source=${source} />`)}
    ${config.sources.ignore.map(
      (path) => html`
        <${Row} name=${tilde(path)} help="Ignored">
          <${Button} onClick=${() => save(({ sources }) => Object.assign(sources, { ignore: withItem(sources.ignore, path, false) }))}>Read again<//>
        <//>
      `,
    )}
    <div class="buttons"><${AddSource} /></div>
  `;
}

/** @param {{ source: SourceView }} props */
function Source({ source }) {
  const { path, kind, discovered, read_only } = source;
  /** @param {import("../types.js").SourceChange} change */
  const change = (change) => ask({ call: "change-source", path, change }).catch(complain);
  return html`
    <${Row} name=${tilde(path)} help=${dotted(SOURCE_LABELS[kind], discovered && "found")}>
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
    if (state.view === "inbox") await scan();
  };
  return html`
    <${Button} onClick=${() => add("folder").catch(complain)}>Add a folder…<//>
    <${Button} onClick=${() => add("markdown").catch(complain)}>Add a file…<//>
  `;
}
