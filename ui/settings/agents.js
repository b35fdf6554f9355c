// Connects coding agents to helix-bg, after showing the change to their settings.

import { ask } from "../bridge.js";
import { tilde } from "../format.js";
import { useAnswer } from "../hooks.js";
import { html } from "../html.js";
import { Button, Sheet } from "../parts/controls.js";
import { Lines } from "../parts/diff.js";
import { Problems } from "../parts/problems.js";
import { complain, say } from "../store.js";
import { useState } from "../vendor/hooks.js";
import { Row } from "./rows.js";

/** @import { Client, Connection } from "../types.js" */
/** @typedef {{ client: Client, label: string, remove: boolean, verb: string }} Step */

export function Agents() {
  const [writes, setWrites] = useState(0);
  const [step, setStep] = useState(/** @type {Step | null} */ (null));
  const connections = useAnswer(() => ask({ call: "connections" }), writes);

  /** @param {Step} step */
  async function apply({ client, label, remove }) {
    setStep(null);
    await ask({ call: "connect", client, remove }).then(
      () =>
        say({ text: `${remove ? "Disconnected" : "Connected"}. Restart ${label} for it to take effect.` }),
      complain,
    );
    setWrites((count) => count + 1);
  }
  /** @param {Connection} connection */
  const row = ({ client, label, state, installed, problems, advice }) => {
    /** @param {string} verb @param {boolean} remove */
    const button = (verb, remove) =>
      html`<${Button} label="${verb} ${label}" onClick=${() => setStep({ client, label, remove, verb })}>${verb}…<//>`;
    const help = {
      connected: "Connected",
      broken: "No longer working",
      disconnected: installed && "Installed",
    };
    return html`
      <${Row} name=${label} help=${help[state]}>
        ${state !== "connected" && button(state === "broken" ? "Reconnect" : "Connect", false)}
        ${state !== "disconnected" && button("Disconnect", true)}
      <//>
      ${state === "connected" && advice.map((line) => html`<p class="dim">${line}</p>`)}
      <${Problems} problems=${problems} />
    `;
  };
  return html`
    <p class="dim">A connected agent can search your notes, and is warned of stale ones. It can never approve a change.</p>
    ${connections.error && html`<p class="warning">${connections.error}</p>`}
    ${connections.value?.map(row)}
    ${step && html`<${Plan} step=${step} onApply=${() => apply(step)} onClose=${() => setStep(null)} />`}
  `;
}

/** @param {{ step: Step, onApply: () => void, onClose: () => void }} props */
function Plan({ step: { client, label, remove, verb }, onApply, onClose }) {
  const plan = useAnswer(() => ask({ call: "preview-connection", client, remove }), client);
  const footer = html`<${Button} look="primary" disabled=${!plan.value} onClick=${onApply}>${verb}<//>`;
  return html`
    <${Sheet} title="${verb} ${label}" onClose=${onClose} footer=${footer}>
      <p class="dim">Every other setting stays as it is, and a backup is kept.</p>
      ${plan.error && html`<p class="warning">${plan.error}</p>`}
      ${plan.value?.map(({ path, diff }) => html`<${Lines} heading=${html`<b>${tilde(path)}</b>`} diff=${diff} />`)}
    <//>
  `;
}
