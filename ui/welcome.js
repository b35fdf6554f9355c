// The first run: what was found, and what helix-bg would like to download.

import { ask } from "./bridge.js";
import { count, size, tilde } from "./format.js";
import { html } from "./html.js";
import { refresh } from "./inbox/queue.js";
import { Button, Check } from "./parts/controls.js";
import { missingBytes } from "./parts/work.js";
import { AddSource, CONVERSATIONS, SOURCE_LABELS } from "./settings/sources.js";
import { Names, SkippedFolders, useSurvey } from "./settings/survey.js";
import { complain, configure, state, update } from "./store.js";
import { useState } from "./vendor/hooks.js";

export function Welcome() {
  const { overview, config } = state.snapshot;
  const [generative, setGenerative] = useState(false);
  const [atLogin, setAtLogin] = useState(config.app.start_at_login);
  const [talk, setTalk] = useState(config.conversations.enabled);
  const survey = useSurvey();
  const [required, optional] = [missingBytes(false), missingBytes(true)];
  const bytes = required + (generative ? optional : 0);
  const sources = overview.sources;
  const found = Object.entries(SOURCE_LABELS).map(([kind, label]) => {
    const own = sources.filter((source) => source.kind === kind);
    const names = own.map(({ path }) => survey?.memories[path] ?? tilde(path));
    return (
      own.length > 0 && html`<li><div><${Names} names=${names} /></div><span class="dim">${label}</span></li>`
    );
  });

  /** @param {boolean} download */
  async function begin(download) {
    try {
      await configure((config) => {
        config.app.start_at_login = atLogin;
        config.conversations.enabled = talk;
      });
      await ask({ call: "finish-first-run" });
      if (download) await ask({ call: "download", generative });
      await ask({ call: "scan" });
      await refresh();
      update({ view: "inbox" });
    } catch (error) {
      complain(error);
    }
  }

  return html`
    <main class="page">
      <div class="welcome">
        <header>
          <img src="icon.png" alt="" width="60" height="60" />
          <div>
            <h1>Keep your agent’s notes true</h1>
            <p class="dim">You approve every change. No note leaves this machine unless you choose so.</p>
          </div>
        </header>
        <h2>${sources.length ? `Found ${count(sources.length, "source")} of notes` : "No notes found yet"}</h2>
        <ul class="found">
          ${found}
          ${!sources.length && html`<li class="dim">There is no helix folder, Claude Code memory or AGENTS.md in the usual places.</li>`}
        </ul>
        <div class="buttons"><${AddSource} /></div>
        <${SkippedFolders} groups=${survey?.skipped} />
        <h2>Before the first check</h2>
        ${required > 0 && html`<p>Comparing notes by meaning takes a download of ${size(required)}, once: small models from huggingface.co and the runtime for them. Checking starts at once.</p>`}
        ${
          optional > 0 &&
          html`<${Check} checked=${generative} onChange=${setGenerative}>Also get a model that words summaries (${size(optional)})<//>`
        }
        <${Check} checked=${talk} onChange=${setTalk}>Read my conversations, to find the rules that I keep repeating<//>
        ${talk && html`<p class="dim">${CONVERSATIONS}</p>`}
        <${Check} checked=${atLogin} onChange=${setAtLogin}>Start at login, hidden in the tray<//>
        <div class="buttons begin">
          <${Button} look="primary" onClick=${() => begin(bytes > 0)}>
            ${bytes > 0 ? `Download ${size(bytes)} and check` : "Check my notes"}
          <//>
          ${bytes > 0 && html`<${Button} onClick=${() => begin(false)}>Check without downloading<//>`}
        </div>
      </div>
    </main>
  `;
}
