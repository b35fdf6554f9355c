// The local models, and their downloads.

import { ask } from "../bridge.js";
import { dotted, sentence, size, tilde } from "../format.js";
import { html } from "../html.js";
import { Button } from "../parts/controls.js";
import { modelProblems, Problems } from "../parts/problems.js";
import { Bar, download, missingBytes, underWay } from "../parts/work.js";
import { state } from "../store.js";
import { Row, rowsFor, save, savePicked } from "./rows.js";

/** @import { ModelStatus } from "../types.js" */

/** @type {Record<ModelStatus["state"], string>} */
const STATES = {
  ready: "Ready",
  missing: "Not downloaded",
  damaged: "Damaged",
  unsupported: "Not available",
};

export function Models() {
  const { models, work, config } = state.snapshot;
  const [required, optional] = [missingBytes(false), missingBytes(true)];
  const { toggle, amount } = rowsFor("models");
  const { generative, gguf } = config.models;
  const busy = work.download && underWay();
  /** @param {ModelStatus} model */
  const row = (model) => html`
    <${Row} name=${model.name} help=${dotted(model.licence, model.state !== "missing" && model.message)}>
      <span class="dim">${STATES[model.state]}</span>
    <//>
  `;
  const hasWording = models.some((model) => !model.required && model.state === "ready");
  return html`
    <p class="dim">They run on this machine. Once they are here, they use no network.</p>
    ${work.download_error && html`<p class="warning" role="alert">${sentence(work.download_error)}</p>`}
    <${Problems} problems=${modelProblems()} />
    ${busy && html`<${Downloading} />`}
    ${models.filter((model) => model.required).map(row)}
    ${!busy && required > 0 && html`<div class="buttons"><${Button} look="primary" onClick=${() => download(false)}>Download ${size(required)}<//></div>`}
    <h2>Wording (optional)</h2>
    <p class="dim">
      ${hasWording ? "A generative model names themes and words summaries. It never picks an edit." : "With no generative model, names and summaries are made from your notes’ own sentences."}
    </p>
    ${models.filter((model) => !model.required).map(row)}
    ${!busy && optional > 0 && html`<div class="buttons"><${Button} onClick=${() => download(true)}>Download ${size(required + optional)}<//></div>`}
    ${toggle("generative", "Use a generative model")}
    <${Row} name="Your own GGUF file" help=${gguf && tilde(gguf)}>
      ${gguf && html`<${Button} onClick=${() => save(({ models }) => Object.assign(models, { gguf: null }))}>Use the default<//>`}
      <${Button} disabled=${!generative} onClick=${() => savePicked("gguf", ({ models }, gguf) => Object.assign(models, { gguf }))}>Choose…<//>
    <//>
    ${amount("generative_seconds", "Time for wording in one pass", { unit: "s", min: 1, max: 3600, disabled: !generative })}
  `;
}

export function Downloading() {
  const { text, share } = underWay() ?? {};
  return html`
    <${Row} name=${text} help=${html`<${Bar} share=${share} label="Download" />${state.snapshot.work.download?.name}`}>
      <${Button} onClick=${() => ask({ call: "stop-download" })}>Stop<//>
    <//>
  `;
}
