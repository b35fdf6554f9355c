// Chooses the judge, asks for consent before notes leave the machine, and shows its exam and spending.

import { ask } from "../bridge.js";
import { count, dotted, moment, number, sentence, size, tilde } from "../format.js";
import { useAnswer, withValue } from "../hooks.js";
import { html } from "../html.js";
import { Button, Sheet } from "../parts/controls.js";
import { Bar, underWay } from "../parts/work.js";
import { complain, state } from "../store.js";
import { useEffect, useState } from "../vendor/hooks.js";
import { Row, rowsFor } from "./rows.js";

/** @import { Consent, GgufOffer, JudgeKind, JudgeSettings, JudgeStatus, TaskScore, Usage } from "../types.js" */

/** @type {[JudgeKind, string][]} */
const KINDS = [
  ["none", "Nobody"],
  ["gguf", "A model file"],
  ["server", "A model server"],
  ["mcp", "Your agent, when you ask"],
  ["headless", "Claude Code, while idle"],
];

/** @type {Record<string, string>} */
const TASKS = {
  pair: "Comparing two notes",
  rule: "Finding a rule in what you typed",
  terms: "Telling names apart",
  theme: "Naming a theme",
  name: "Settling a doubtful name",
  plan: "Spotting a finished plan",
  reword: "Rewording a sentence",
  turn: "Finding a decision in what you typed",
};

/** @type {Record<TaskScore["result"], string>} */
const RESULTS = { passed: "Passed", failed: "Failed", unfinished: "Unfinished" };

/** @param {Partial<JudgeSettings>} chosen */
function choose(chosen) {
  const blank = { gguf: null, address: null, model: null, command: null };
  const settings = { ...state.snapshot.config.judge, ...blank, ...chosen };
  return ask({ call: "choose-judge", settings }).catch(complain);
}

export function Judge() {
  const { config, work } = state.snapshot;
  const [shown, setShown] = useState(config.judge.kind);
  useEffect(() => setShown(config.judge.kind), [config.judge.kind]);
  const status = useAnswer(() => ask({ call: "judge" }), state.revision);
  /** @param {JudgeKind} kind */
  const show = (kind) => {
    setShown(kind);
    // The others take more to choose, and the judge stays as it is until then.
    if (kind === "none" || kind === "mcp") choose({ kind });
  };
  const Choice = { none: null, gguf: Files, server: Server, mcp: AtWork, headless: Headless }[shown];
  return html`
    <p class="dim">${status.value?.summary}</p>
    ${status.error && html`<p class="warning">${status.error}</p>`}
    ${work.download_error && html`<p class="warning" role="alert">${work.download_error}</p>`}
    <${Row} name="Who judges">
      <select aria-label="Who judges" value=${shown} onChange=${withValue((kind) => show(/** @type {JudgeKind} */ (kind)))}>
        ${KINDS.map(([kind, name]) => html`<option value=${kind}>${name}</option>`)}
      </select>
    <//>
    ${Choice && html`<${Choice} />`}
    ${status.value && shown === status.value.kind && shown !== "none" && html`<${Standing} status=${status.value} />`}
  `;
}

function Files() {
  const { config, work } = state.snapshot;
  const offers = useAnswer(() => ask({ call: "gguf-offers" }), String(config.judge.gguf)).value;
  const current = config.judge.kind === "gguf" && config.judge.gguf && tilde(config.judge.gguf);
  const busy = work.download && underWay();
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
    ${offers?.found.map(row)}
    ${
      busy
        ? html`
          <${Row} name=${busy.text} help=${html`<${Bar} share=${busy.share} label="Download" />`}>
            <${Button} onClick=${() => ask({ call: "stop-download" })}>Stop<//>
          <//>
        `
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

function AtWork() {
  return html`
    <p class="dim">
      Connect your agent under Agents, and tell it to “review my memory”. It reads notes that it could search anyway,
      and can never approve a change.
    </p>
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

/** @param {{ kind: JudgeKind, fields: ["address" | "model" | "command", string, string][], button: string }} props */
function Form({ kind, fields, button }) {
  const { judge } = state.snapshot.config;
  const saved = Object.fromEntries(fields.map(([key]) => [key, judge.kind === kind ? judge[key] : null]));
  const [typed, setTyped] = useState(saved);
  /** @param {string} key */
  const type = (key) => withValue((value) => setTyped({ ...typed, [key]: value || null }));
  return html`
    ${fields.map(
      ([key, name, help]) => html`
        <${Row} name=${name} help=${help}>
          <input type="text" spellcheck=${false} aria-label=${name} value=${typed[key] ?? ""} onInput=${type(key)} />
        <//>
      `,
    )}
    <div class="buttons"><${Button} onClick=${() => choose({ kind, ...typed })}>${button}<//></div>
  `;
}

/** @param {{ status: JudgeStatus }} props */
function Standing({ status: { kind, consent, scores, today, total, trouble, resumes } }) {
  const { amount } = rowsFor("judge");
  const isOff = consent && !consent.given;
  /** @param {TaskScore} score */
  const row = ({ task, result, asked, questions, found, findable, wrong }) => html`
    <${Row} name=${TASKS[task] ?? task}
      help=${dotted(`${asked} of ${questions} asked`, `found ${found} of ${findable}`, count(wrong, "false claim"))}>
      <span class="dim">${RESULTS[result]}</span>
    <//>
  `;
  /** @param {string} name @param {Usage} usage */
  const used = (name, { questions, tokens, dollars }) => html`
    <${Row} name=${name}>
      <span class="dim">${dotted(count(questions, "question"), tokens > 0 && `${number(tokens)} tokens`, dollars > 0 && `$${dollars.toFixed(2)}`)}</span>
    <//>
  `;
  return html`
    ${consent && html`<${Agreement} consent=${consent} />`}
    ${trouble && !isOff && html`<p class="warning" role="alert">${sentence(trouble)}</p>`}
    <h2>Exam</h2>
    <p class="dim">A model is given only the tasks that it passes, and its score sets how far its findings are trusted.</p>
    ${scores.map(row)}
    <div class="buttons">
      <${Button} disabled=${isOff || (kind === "mcp" && !scores.length)} onClick=${() => ask({ call: "exam" }).catch(complain)}>
        ${scores.length ? "Sit it again" : "Sit it now"}
      <//>
    </div>
    <h2>Use</h2>
    ${resumes && Date.parse(resumes) > Date.now() && html`<p class="dim">It goes on after ${moment(resumes)}.</p>`}
    ${used("Today", today)}
    ${used("In all", total)}
    ${consent && amount("questions_per_day", "Most questions in a day", { unit: "a day", max: 100000 })}
    ${kind !== "mcp" && amount("seconds_per_pass", "Time for asking in one pass", { unit: "s", min: 1, max: 86400, help: "It then rests for three times as long" })}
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
