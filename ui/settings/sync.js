// Sync through a shared folder: where, with which passphrase, and with which machines.

import { ask } from "../bridge.js";
import { dotted, moment, sentence, tilde } from "../format.js";
import { useAnswer, withValue } from "../hooks.js";
import { html } from "../html.js";
import { Button, Check } from "../parts/controls.js";
import { scan } from "../parts/work.js";
import { complain, state } from "../store.js";
import { useState } from "../vendor/hooks.js";
import { Row, save, savePicked } from "./rows.js";

/** @import { Machine } from "../types.js" */

export function Sync() {
  const { config, demo, work } = state.snapshot;
  const { folder } = config.sync;
  const status = useAnswer(() => ask({ call: "sync-status" }), state.revision);
  const choose = () => savePicked("folder", ({ sync }, path) => Object.assign(sync, { folder: tilde(path) }));
  const stop = () => save(({ sync }) => Object.assign(sync, { folder: null }));
  /** @param {string} name */
  const rename = (name) => save(({ sync }) => Object.assign(sync, { name: name.trim() || null }));
  return html`
    <p class="dim">Keep your agents’ memory alike on your machines, through a folder that they already share, such as one in iCloud Drive, Dropbox or Syncthing. What arrives waits in the inbox until you approve it.</p>
    <h2>What leaves this machine</h2>
    <p class="dim">One file in that folder, encrypted with your passphrase. It holds your agents’ memory folders, your own rules, helix’s notes, the names of their projects, what you dismissed and the judge’s answers, with secrets masked. Private projects and conversations stay here. Whoever runs the folder sees only the file’s size and when it changes.</p>
    <h2>Where</h2>
    <${Row} name="Shared folder" help=${demo ? "Not in the demo." : folder ? tilde(folder) : "None, so nothing is synced."}>
      ${folder && html`<${Button} disabled=${work.activity.state === "working"} onClick=${scan}>Sync now<//>`}
      ${folder && html`<${Button} onClick=${stop}>Stop syncing<//>`}
      <${Button} label="Choose the shared folder" disabled=${demo} onClick=${choose}>Choose…<//>
    <//>
    ${folder && html`<${Passphrase} />`}
    ${status.error && html`<p class="warning">${sentence(status.error)}</p>`}
    ${status.value?.problems.map(({ source, message }) => html`<p class="warning" role="alert">${sentence(source === "sync" ? message : `${source}: ${message}`)}</p>`)}
    ${
      status.value &&
      html`
        <h2>Machines</h2>
        <${Row} name="This machine" help="Its id is ${status.value.machine.id}.">
          <input type="text" aria-label="This machine’s name" spellcheck=${false} defaultValue=${status.value.machine.name} onChange=${withValue(rename)} />
        <//>
        ${status.value.others.map((machine) => html`<${Other} key=${machine.id} machine=${machine} />`)}
        ${status.value.others.some(({ known }) => !known) && html`<p class="dim">Tick a machine if its own Settings show the same id. Until then, each of its findings says that the signer is unknown.</p>`}
      `
    }
  `;
}

function Passphrase() {
  const [typed, setTyped] = useState(["", ""]);
  const [saves, setSaves] = useState(0);
  const [refusal, setRefusal] = useState("");
  const { value: isKept } = useAnswer(() => ask({ call: "has-passphrase" }), saves);
  const [passphrase = "", again = ""] = typed;
  const keep = async () => {
    if (passphrase !== again) return setRefusal("The two passphrases differ.");
    const refusal = await ask({ call: "keep-passphrase", passphrase }).then(() => "", String);
    setRefusal(refusal);
    if (refusal) return;
    setTyped(["", ""]);
    setSaves(saves + 1);
    scan();
  };
  /** @param {number} at */
  const type = (at) =>
    withValue((value) => {
      setTyped(typed.with(at, value));
      setRefusal("");
    });
  /** @param {KeyboardEvent} event */
  const enter = ({ key, isComposing }) => key === "Enter" && !isComposing && again && keep();
  /** @param {string} label @param {number} at */
  const field = (label, at) => html`
    <input type="password" aria-label=${label} placeholder=${label} autocomplete="off" value=${typed[at]}
      onInput=${type(at)} onKeyDown=${enter} />
  `;
  const help = isKept
    ? "One is set. A new one takes its place."
    : "Needed, and the same on every machine. It is kept in the system’s key store.";
  return html`
    <${Row} name="Passphrase" help=${refusal ? html`<span class="refused" role="alert">${sentence(refusal)}</span>` : help}>
      ${["Passphrase", "And again"].map(field)}
      <${Button} label="Keep the passphrase" disabled=${!again} onClick=${keep}>Keep<//>
    <//>
  `;
}

/** @param {{ machine: Machine }} props */
function Other({ machine: { id, name, known, made } }) {
  /** @param {boolean} known */
  const trust = (known) => ask({ call: "trust", id, known }).catch(complain);
  return html`
    <${Row} name=${name} help=${dotted(id, made && `last bundle ${moment(made)}`)}>
      <${Check} checked=${known} label="${name} is my machine" onChange=${trust}>It is mine<//>
    <//>
  `;
}
