// One finding, in the order in which it is judged: claim, evidence, exact change, decision.

import { ask } from "../bridge.js";
import { count, number, sentence } from "../format.js";
import { useAnswer, useKeys, withValue } from "../hooks.js";
import { html } from "../html.js";
import { Button } from "../parts/controls.js";
import { Changes, deletedFiles, sourcesOf } from "../parts/diff.js";
import { MOD } from "../parts/keys.js";
import { scan } from "../parts/work.js";
import { state, update } from "../store.js";
import { useLayoutEffect, useRef, useState } from "../vendor/hooks.js";
import { approve, copyPrompt, dismiss, mute, muteScope, snooze } from "./decisions.js";
import { Claim, Evidence } from "./evidence.js";

/** @import { Choice, Field, Finding } from "../types.js" */

const FIELD_LABELS = { text: "Text", topic: "Topic", tag: "Tag", name: "Name" };

/** Long enough that typing, or holding J, does not ask for a preview at each step. */
const SETTLE_MS = 80;

/** The second click of a double click lands on the next finding, which nobody has read. */
const DOUBLE_CLICK_MS = 600;
let clicked = -DOUBLE_CLICK_MS;

/** @param {() => unknown} decide */
const oncePerGesture = (decide) => () => {
  const isSecond = performance.now() - clicked < DOUBLE_CLICK_MS;
  clicked = performance.now();
  if (!isSecond) decide();
};

/** @param {{ finding: Finding }} props */
export function Review({ finding }) {
  const picks = state.choices[finding.id] ?? { chosen: 0, values: {}, skipped: [] };
  const { chosen, values, skipped } = picks;
  /** @param {Partial<typeof picks>} changes */
  const pick = (changes) => update({ choices: { ...state.choices, [finding.id]: { ...picks, ...changes } } });
  const [focusCount, setFocusCount] = useState(0);
  const change = useRef(/** @type {HTMLElement | null} */ (null));

  const index = Math.max(0, Math.min(chosen, finding.actions.length - 1));
  const action = finding.actions[index];
  const members = action?.members ?? [];
  /** @type {Choice} */
  const choice = {
    action: index + 1,
    value: values[index] ?? null,
    skip: skipped.filter((id) => members.includes(id)),
  };
  const subject = JSON.stringify([choice, finding.notes, finding.actions]);
  // A pass or a decision elsewhere may have changed the notes, so the preview is checked again after each.
  const preview = useAnswer(
    () => ask({ call: "preview", id: finding.id, choice }).then((shown) => ({ ...shown, subject })),
    `${state.revision} ${subject}`,
    SETTLE_MS,
  );
  const isShown = preview.value?.subject === subject;
  const apply = () => isShown && approve(finding, choice);
  // Straight after typing, the preview is still on its way. What was typed is applied once it is there.
  const awaited = useRef("");
  const applyTyped = () => {
    if (document.activeElement?.closest("[role=search]")) return;
    if (isShown) apply();
    else if (choice.value !== null) awaited.current = subject;
  };
  useLayoutEffect(() => {
    if (awaited.current !== subject || !(isShown || (preview.fresh && preview.error))) return;
    awaited.current = "";
    apply();
  });

  /** @param {number} at */
  const choose = (at) => {
    if (!finding.actions[at]) return;
    pick({ chosen: at });
    change.current?.scrollIntoView({ block: "nearest" });
  };
  const edit = () => {
    if (!action?.field) return;
    pick({ values: { [index]: action.field.value, ...values } });
    setFocusCount(focusCount + 1);
  };
  useKeys({
    a: apply,
    "Mod+Enter": applyTyped,
    e: edit,
    d: () => dismiss(finding),
    "Shift+d": () => mute(finding),
    h: () => snooze(finding),
    c: () => copyPrompt(finding),
    ...Object.fromEntries([0, 1, 2, 3].map((at) => [at + 1, () => choose(at)])),
  });

  /** @param {string} id */
  const toggle = (id) =>
    pick({ skipped: skipped.includes(id) ? skipped.filter((other) => other !== id) : [...skipped, id] });
  const kept = members.length - choice.skip.length;
  // "Update 3 notes" would be untrue with one of them unticked.
  const label = choice.skip.length
    ? `Apply to ${number(kept)} of ${count(members.length, "note")}`
    : action?.label;
  const isUntouched = !choice.skip.length && (choice.value ?? action?.field?.value) === action?.field?.value;
  const changes = preview.value?.changes.length ?? 0;
  const verb = isUntouched || choice.skip.length ? (label ?? "Apply") : "Apply as edited";
  const deleted = preview.value ? deletedFiles(preview.value) : "";
  const checkAgain = () => {
    update({ toast: null });
    scan();
  };

  return html`
    <article class="scroll pane" tabindex="0" aria-label="Finding">
      <${Claim} finding=${finding} />
      <${Evidence} finding=${finding} retired=${preview.value?.retired} ticks=${members.length > 1 ? { members, skipped, toggle } : undefined} />
      <section class="change" ref=${change} aria-label="The change" aria-busy=${!isShown && !preview.error}>
        ${
          finding.actions.length > 1 &&
          html`
            <div class="actions" role="group" aria-label="Actions">
              ${finding.actions.map(
                (other, at) => html`
                  <button type="button" aria-pressed=${at === index} aria-keyshortcuts=${at + 1} title=${other.label} onClick=${() => choose(at)}>
                    <kbd aria-hidden="true">${at + 1}</kbd><span class="clip">${other.label}</span>
                  </button>
                `,
              )}
            </div>
          `
        }
        ${
          action?.field &&
          choice.value !== null &&
          html`<${Editor} field=${action.field} value=${choice.value} focusCount=${focusCount}
            onChange=${(/** @type {string} */ value) => pick({ values: { ...values, [index]: value } })} />`
        }
        ${
          preview.value &&
          html`
            <h2>Will make ${count(changes, "change")} in ${sourcesOf(preview.value)}</h2>
            ${finding.worded_by && action?.field && html`<p class="byline">The wording is ${finding.worded_by === "model" ? "the local model’s" : "your agent’s"}. Check it against the notes.</p>`}
            <${Changes} preview=${preview.value} cited=${finding.notes} />
          `
        }
      </section>
      <div class="buttons aside">
        <${Button} look="quiet" keys="C" onClick=${() => copyPrompt(finding)}>Copy as a prompt<//>
        <${Button} look="quiet" keys="Shift+D" onClick=${oncePerGesture(() => mute(finding))}>Mute ${muteScope(finding)}<//>
      </div>
    </article>
    ${
      preview.error &&
      html`
        <div class="refusal" role="alert">
          <p><strong>This cannot be applied.</strong> ${sentence(preview.error)}</p>
          ${
            !preview.error.includes("read-only") &&
            html`<${Button} disabled=${state.snapshot.work.activity.state === "working"} onClick=${checkAgain}>Check again<//>`
          }
        </div>
      `
    }
    <div class="decision" role="group" aria-label="Decision">
      <${Button} look="primary" keys="A" disabled=${!preview.value} onClick=${oncePerGesture(apply)}>${deleted ? `Delete ${deleted}` : verb}<//>
      ${action?.field && html`<${Button} keys="E" onClick=${edit}>Edit<//>`}
      <span class="spacer" />
      <${Button} keys="H" onClick=${oncePerGesture(() => snooze(finding))}>Snooze<//>
      <${Button} keys="D" onClick=${oncePerGesture(() => dismiss(finding))}>Dismiss<//>
    </div>
  `;
}

/** @param {{ field: Field, value: string, focusCount: number, onChange: (value: string) => void }} props */
function Editor({ field, value, focusCount, onChange }) {
  const input = useRef(/** @type {HTMLInputElement | null} */ (null));
  const isText = field.kind === "text";
  const focused = useRef(0);
  useLayoutEffect(() => {
    if (focused.current === focusCount) return;
    focused.current = focusCount;
    input.current?.focus();
    input.current?.setSelectionRange(isText ? value.length : 0, value.length);
    input.current?.scrollIntoView({ block: "center" });
  });
  /** @param {KeyboardEvent} event */
  const leave = ({ key, isComposing }) => {
    if (!isComposing && (key === "Escape" || (key === "Enter" && !isText))) input.current?.blur();
  };
  return html`
    <label class="editor">
      <span class="meta"><b>${FIELD_LABELS[field.kind]}</b><span>Esc when done, ${MOD}+Enter to apply</span></span>
      <${isText ? "textarea" : "input"} ref=${input} rows="5" dir="auto" spellcheck=${false} autocorrect=${false}
        autocapitalize="off" value=${value} onInput=${withValue(onChange)} onKeyDown=${leave} />
    </label>
  `;
}
