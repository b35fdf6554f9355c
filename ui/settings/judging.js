// How the judge stands: its exam, the questions that wait for it, and what it has cost.

import { ask } from "../bridge.js";
import { count, dotted, moment, number } from "../format.js";
import { useAnswer } from "../hooks.js";
import { html } from "../html.js";
import { Button } from "../parts/controls.js";
import { Bar, scan, underWay } from "../parts/work.js";
import { Jump } from "../projects/briefing.js";
import { complain, state, update } from "../store.js";
import { useState } from "../vendor/hooks.js";
import { Row, rowsFor } from "./rows.js";

/** @import { JudgeStatus, OpenQuestion, TaskScore, Usage } from "../types.js" */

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

/** @param {...string} steps */
const isAt = (...steps) => steps.includes(state.snapshot.work.activity.progress?.step ?? "");

function Working() {
  const { text, share } = underWay() ?? {};
  return html`<${Row} name=${text} help=${html`<${Bar} share=${share} label="The judge’s progress" />`} />`;
}

/** @param {{ status: JudgeStatus }} props */
export function Exam({ status: { kind, exam, scores } }) {
  const { work, overview } = state.snapshot;
  const isWorking = work.activity.state === "working";
  /** @param {TaskScore} score */
  const row = ({ task, result, asked, questions, found, findable, wrong, unusable }) => html`
    <${Row} name=${TASKS[task] ?? task}
      help=${dotted(`${asked} of ${questions} asked`, `found ${found} of ${findable}`, count(wrong, "false claim"), unusable > 0 && `${unusable} unusable`)}>
      <span class="dim">${RESULTS[result]}</span>
    <//>
  `;
  const mayGoOn = exam === "unfinished" && kind !== "mcp";
  const when =
    kind === "mcp" ? "Your agent sits it when you first ask." : "It sits it when the machine is next idle.";
  return html`
    <h2>Exam</h2>
    <p class="dim">
      A model is given only the tasks that it passes, and its score sets how far its findings are trusted. No note of yours is in it.
      ${exam === "unfinished" && !isWorking && ` ${when}`}
    </p>
    ${(isAt("exam", "awaiting-judge") || (isWorking && mayGoOn)) && html`<${Working} />`}
    ${scores.map(row)}
    <div class="buttons">
      ${mayGoOn && html`<${Button} look="primary" disabled=${isWorking || !overview.sources.length} onClick=${scan}>${scores.length ? "Go on now" : "Sit it now"}<//>`}
      ${scores.length > 0 && html`<${Button} disabled=${isWorking} onClick=${() => ask({ call: "exam" }).catch(complain)}>Sit it again<//>`}
    </div>
  `;
}

/** @param {{ status: JudgeStatus }} props */
export function Waiting({ status: { kind, exam, consent, open, resumes, today } }) {
  const { work, config } = state.snapshot;
  const [isShown, setShown] = useState(false);
  const isCapped = consent && today.questions >= config.judge.questions_per_day;
  const mayAsk = open > 0 && exam === "passed" && kind !== "mcp" && consent?.given !== false && !isCapped;
  const isResting = open > 0 && resumes && Date.parse(resumes) > Date.now();
  const rest = isCapped
    ? "It has had its questions for today."
    : isResting && `It goes on after ${moment(resumes)}.`;
  return html`
    <h2>Questions</h2>
    ${isAt("asking") && html`<${Working} />`}
    <${Row} name=${open ? `${count(open, "question")} ${open === 1 ? "waits" : "wait"}` : "None is waiting"} help=${rest}>
      ${open > 0 && html`<${Button} onClick=${() => setShown(!isShown)}>${isShown ? "Hide" : "Show the next"}<//>`}
      ${mayAsk && html`<${Button} disabled=${work.activity.state === "working"} onClick=${scan}>Ask now<//>`}
    <//>
    ${isShown && open > 0 && html`<${Next} open=${open} />`}
  `;
}

/** @param {{ open: number }} props */
function Next({ open }) {
  const { value, error } = useAnswer(() => ask({ call: "questions" }), open);
  /** @param {OpenQuestion["parts"][number]} part */
  const row = ({ note, project, gist }) =>
    note
      ? html`<${Jump} text=${gist} detail=${project} onClick=${() => update({ view: "notes", note, query: "" })} />`
      : html`<p class="jump"><span class="clip" dir="auto">“${gist}”</span></p>`;
  return html`
    ${error && html`<p class="warning">${error}</p>`}
    ${value?.map(({ task, parts }) => html`<div class="question"><p class="dim">${TASKS[task] ?? task}</p>${parts.map(row)}</div>`)}
  `;
}

/** @param {{ status: JudgeStatus }} props */
export function Spending({ status: { kind, consent, today, total } }) {
  const { amount } = rowsFor("judge");
  /** @param {string} name @param {Usage} usage */
  const used = (name, { questions, tokens, dollars }) => html`
    <${Row} name=${name}>
      <span class="dim">${dotted(count(questions, "question"), tokens > 0 && `${number(tokens)} tokens`, dollars > 0 && `$${dollars.toFixed(2)}`)}</span>
    <//>
  `;
  return html`
    <h2>Spent</h2>
    ${used("Today", today)}
    ${used("In all", total)}
    ${consent && amount("questions_per_day", "Most questions in a day", { unit: "a day", max: 100000, help: "Those of the exam count too" })}
    ${kind !== "mcp" && amount("seconds_per_pass", "Time for asking in one pass", { unit: "s", min: 1, max: 86400, help: "It then rests for three times as long" })}
  `;
}
