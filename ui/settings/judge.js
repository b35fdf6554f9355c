// Chooses the judge, asks for consent before notes leave the machine, and shows its exam and spending.

import { ask } from "../bridge.js";
import { dotted, sentence, size, tilde } from "../format.js";
import { useAnswer, withValue } from "../hooks.js";
import { html } from "../html.js";
import { Button, Sheet } from "../parts/controls.js";
import { complain, state } from "../store.js";
import { useEffect, useState } from "../vendor/hooks.js";
import { Exam, Spending, Waiting } from "./judging.js";
import { Downloading } from "./models.js";
import { Row } from "./rows.js";

/** @import { Consent, GgufOffer, JudgeKind, JudgeSettings } from "../types.js" */

/** @type {[JudgeKind, string][]} */
const KINDS = [
  ["none", "Nobody"],
  ["gguf", "A model file"],
  ["server", "A model server"],
  ["mcp", "Your agent, when you ask"],
  ["headless", "Claude Code, while idle"],
];

/** @param {Partial<JudgeSettings>} chosen */
function save(chosen) {
  const blank = { gguf: null, address: null, model: null, command: null };
  const settings = { ...state.snapshot.config.judge, ...blank, ...chosen };
  return ask({ call: "choose-judge", settings });
}

/** @param {Partial<JudgeSettings>} chosen */
const choose = (chosen) => save(chosen).catch(complain);

export function Judge() {
  const { config } = state.snapshot;
  const [shown, setShown] = useState(config.judge.kind);
  useEffect(() => setShown(config.judge.kind), [config.judge.kind]);
  const status = useAnswer(() => ask({ call: "judge" }), state.revision);
  const chosen = status.value?.kind === shown && shown !== "none" ? status.value : undefined;
  const isOff = chosen?.consent?.given === false;
  const Choice = { none: Nobody, gguf: Files, server: Server, mcp: AtWork, headless: Headless }[shown];
  return html`
    <p class="dim">${status.value?.summary}</p>
    ${status.error && html`<p class="warning">${status.error}</p>`}
    <${Row} name="Who judges">
      <select aria-label="Who judges" value=${shown} onChange=${withValue((kind) => setShown(/** @type {JudgeKind} */ (kind)))}>
        ${KINDS.map(([kind, name]) => html`<option value=${kind}>${name}</option>`)}
      </select>
    <//>
    <${Choice} />
    ${chosen?.consent && html`<${Agreement} consent=${chosen.consent} />`}
    ${chosen?.trouble && !isOff && html`<p class="warning" role="alert">${sentence(chosen.trouble)}</p>`}
    ${chosen && !isOff && html`<${Exam} status=${chosen} />`}
    ${status.value && html`<${Waiting} status=${status.value} />`}
    ${chosen && html`<${Spending} status=${chosen} />`}
  `;
}

function Files() {
  const { config, work } = state.snapshot;
  const offers = useAnswer(() => ask({ call: "gguf-offers" }), String(config.judge.gguf)).value;
  const current = config.judge.kind === "gguf" && config.judge.gguf && tilde(config.judge.gguf);
  if (offers?.obstacle) return html`<p class="warning">${sentence(offers.obstacle)}</p>`;
  const pick = async () => {
    const gguf = await ask({ call: "pick", wanted: "gguf" }).catch(complain);
    if (gguf) await choose({ kind: "gguf", gguf });
  };
  /** @param {GgufOffer} model */
  const row = ({ name, path, bytes, keeper }) => html`
    <${Row} name=${name} help=${dotted(keeper, size(bytes))}>
      ${
        tilde(path) === current
          ? html`<span class="dim">In use</span>`
          : html`<${Button} label="Use ${name}" onClick=${() => choose({ kind: "gguf", gguf: path })}>Use<//>`
      }
    <//>
  `;
  return html`
    <p class="dim">It runs on this machine, and no note leaves it. These fit in its memory.</p>
    ${work.download_error && html`<p class="warning" role="alert">${sentence(work.download_error)}</p>`}
    ${offers?.found.map(row)}
    ${
      work.download
        ? html`<${Downloading} />`
        : offers?.download &&
          html`
          <${Row} name=${offers.download.name} help="Sized for this machine">
            <${Button} onClick=${() => ask({ call: "download-judge" }).catch(complain)}>Download ${size(offers.download.bytes)}<//>
          <//>
        `
    }
    <${Row} name="Another GGUF file" help=${!offers?.found.some(({ path }) => tilde(path) === current) && current}>
      <${Button} onClick=${pick}>Choose…<//>
    <//>
  `;
}

function Server() {
  const usual =
    "Ollama is usually at localhost:11434, LM Studio at localhost:1234 and llama-server at localhost:8080.";
  const fields = [
    ["address", "Address", usual],
    ["model", "Model", "Needed if the server has several"],
  ];
  return html`<${Form} kind="server" fields=${fields} button="Use this server" />`;
}

function Nobody() {
  return html`<${Form} kind="none" fields=${[]} button="Use no judge" />`;
}

function AtWork() {
  return html`
    <p class="dim">
      Connect your agent under Agents, and tell it to “review my memory”. It reads notes that it could search anyway,
      and can never approve a change.
    </p>
    <${Form} kind="mcp" fields=${[]} button="Use my agent" />
  `;
}

function Headless() {
  const fields = [
    ["model", "Model", "Leave it empty for Claude Code’s default"],
    ["command", "Program", "Leave it empty for claude"],
  ];
  return html`
    <p class="dim">Claude Code answers while the machine is idle. Nothing is sent until you agree.</p>
    <${Form} kind="headless" fields=${fields} button="Use Claude Code" />
  `;
}

/**
 * The judge stays as it is until the button is pressed, so that looking through the kinds loses nothing.
 * @param {{ kind: JudgeKind, fields: ["address" | "model" | "command", string, string][], button: string }} props
 */
function Form({ kind, fields, button }) {
  const { judge } = state.snapshot.config;
  const saved = Object.fromEntries(fields.map(([key]) => [key, judge.kind === kind ? judge[key] : null]));
  const [typed, setTyped] = useState(saved);
  const [refusal, setRefusal] = useState("");
  const [isTrying, setTrying] = useState(false);
  const isSaved = judge.kind === kind && fields.every(([key]) => typed[key] === saved[key]);
  /** @param {string} key */
  const type = (key) =>
    withValue((value) => {
      setTyped({ ...typed, [key]: value || null });
      setRefusal("");
    });
  const use = async () => {
    setTrying(true);
    setRefusal(await save({ kind, ...typed }).then(() => "", String));
    setTrying(false);
  };
  /** @param {KeyboardEvent} event */
  const enter = ({ key, isComposing }) => key === "Enter" && !isComposing && !isTrying && use();
  return html`
    ${fields.map(
      ([key, name, help]) => html`
        <${Row} name=${name} help=${help}>
          <input type="text" spellcheck=${false} aria-label=${name} value=${typed[key] ?? ""} onInput=${type(key)} onKeyDown=${enter} />
        <//>
      `,
    )}
    ${refusal && html`<p class="warning" role="alert">${sentence(refusal)}</p>`}
    ${(!isSaved || isTrying) && html`<div class="buttons"><${Button} look="primary" disabled=${isTrying} onClick=${use}>${button}<//></div>`}
  `;
}

/** @param {{ consent: Consent }} props */
function Agreement({ consent: { recipient, statement, given } }) {
  const [reading, setReading] = useState(false);
  const agree = () => {
    setReading(false);
    ask({ call: "agree-to-judge", recipient }).catch(complain);
  };
  const withdraw = () => choose({ ...state.snapshot.config.judge, may_send_notes_to: null });
  const footer = html`<${Button} look="primary" onClick=${agree}>Agree and send<//>`;
  return html`
    <${Row} name=${given ? "Your notes leave this machine" : "Off until you agree"} help=${given && statement}>
      ${given ? html`<${Button} onClick=${withdraw}>Stop sending<//>` : html`<${Button} look="primary" onClick=${() => setReading(true)}>What is sent…<//>`}
    <//>
    ${reading && html`<${Sheet} title="Send notes off this machine" onClose=${() => setReading(false)} footer=${footer}><p>${statement}</p><//>`}
  `;
}
