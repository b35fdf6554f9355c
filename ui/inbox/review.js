// One finding, in the order in which it is judged: claim, evidence, exact change, decision.

import { ask } from "../bridge.js";
import { sentence } from "../format.js";
import { useAnswer, useKeys, withValue } from "../hooks.js";
import { html } from "../html.js";
import { Button } from "../parts/controls.js";
import { Changes, deletedFiles, extentOf, sourcesOf } from "../parts/diff.js";
import { MOD } from "../parts/keys.js";
import { openInEditor } from "../parts/note.js";
import { scan } from "../parts/work.js";
import { state, update } from "../store.js";
import { useLayoutEffect, useRef, useState } from "../vendor/hooks.js";
import { Claim } from "./claim.js";
import { approve, copyPrompt, dismiss, mute, muteScope, snooze } from "./decisions.js";
import { Evidence } from "./evidence.js";
import { marksOf } from "./marks.js";

/** @import { Choice, Field, Finding } from "../types.js" */

const FIELD_LABELS = { text: "Text", topic: "Topic", tag: "Tag", name: "Name" };

/** Long enough that typing, or holding J, does not ask for a preview at each step. */
const SETTLE_MS = 80;

/** The refusals that come of the settings or of what was chosen here, where checking again cannot help. */
const BEYOND_A_PASS = /read-only|is left out|value is empty/;

/** @param {{ finding: Finding }} props */
export function Review({ finding }) {
  const picks = state.choices[finding.id] ?? { chosen: 0, values: {}, skipped: [] };
  const { chosen, values, skipped } = picks;
  /** @param {Partial<typeof picks>} changes */
  const pick = (changes) => update({ choices: { ...state.choices, [finding.id]: { ...picks, ...changes } } });
  const [focusCount, setFocusCount] = useState(0);

  const index = Math.max(0, Math.min(chosen, finding.actions.length - 1));
  const action = finding.actions[index];
  const members = action?.members ?? [];
  /** @type {Choice} */
  const choice = {
    action: index + 1,
    value: values[index] ?? null,
    skip: skipped.filter((id) => finding.actions.some((other) => other.members.includes(id))),
  };
  const isEditing = !!action?.field && (focusCount > 0 || choice.value !== null);
  const subject = JSON.stringify([choice, finding.notes, finding.actions]);
  // A pass or a decision elsewhere may have changed the notes, so the preview is checked again after each.
  const preview = useAnswer(
    () => ask({ call: "preview", id: finding.id, choice }).then((shown) => ({ ...shown, subject })),
    `${state.revision} ${subject}`,
    SETTLE_MS,
  );
  const isShown = preview.value?.subject === subject;
  const changes = preview.value?.changes.length ?? 0;
  const edit = () => action?.field && setFocusCount(focusCount + 1);
  // Only the user can reword a line, so such an action starts with the line as it is.
  const awaitsWords = !changes && !!action?.field && !!preview.value?.mended?.length;
  const apply = () => isShown && (awaitsWords ? edit() : approve(finding, choice));
  // Straight after typing, the preview is still on its way. What was typed is applied once it is there.
  const awaited = useRef("");
  const applyTyped = () => {
    if (document.activeElement?.closest("[role=search]")) return;
    if (isShown) apply();
    else if (isEditing) awaited.current = subject;
  };
  useLayoutEffect(() => {
    if (awaited.current !== subject || !(isShown || (preview.fresh && preview.error))) return;
    awaited.current = "";
    apply();
  });

  /** @param {number} at */
  const choose = (at) => {
    setFocusCount(0);
    pick({ chosen: at });
  };
  const open = () => {
    const files = finding.notes.filter((note) => "path" in note);
    const note = files.find(({ id }) => preview.value?.mended?.includes(id)) ?? files[0];
    if (note) openInEditor(note, marksOf(finding, note).spans);
  };
  // The refusal says the same, and goes by itself once the note is as it was.
  useLayoutEffect(() => {
    if (preview.error && state.toast?.text === preview.error) update({ toast: null });
  }, [preview.error, state.toast]);
  useKeys({
    a: apply,
    "Mod+Enter": applyTyped,
    e: edit,
    o: open,
    d: () => dismiss(finding),
    "Shift+d": () => mute(finding),
    h: () => snooze(finding),
    c: () => copyPrompt(finding),
    ...Object.fromEntries(finding.actions.map((_, at) => [at + 1, () => choose(at)])),
  });

  /** @param {string} id */
  const toggle = (id) =>
    pick({ skipped: skipped.includes(id) ? skipped.filter((other) => other !== id) : [...skipped, id] });
  // With notes unticked, it counts only the others, and its text is without them.
  const fitted = (isShown && choice.skip.length > 0 && preview.value?.action) || action;
  const isEdited = choice.value !== null && choice.value !== action?.field?.value;
  const verb = isEdited && !choice.skip.length ? "Apply as edited" : (fitted?.label ?? "Apply");
  const deleted = preview.value ? deletedFiles(preview.value) : "";
  const deletes = verb.startsWith("Merge") ? `Merge, and delete ${deleted}` : `Delete ${deleted}`;
  const idle = awaitsWords ? "Nothing changes until you edit the text" : "Will change nothing here";
  // A preview that crosses this finding's own approval is refused, which is no news.
  const refusal = !state.busy && preview.error;

  return html`
    <article class="scroll pane ${isEditing ? "" : "review"}" tabindex="0" aria-label="Finding">
      <${Claim} finding=${finding} />
      <${Evidence} finding=${finding} preview=${preview.value} ticks=${members.length || choice.skip.length ? { members, skipped: choice.skip, toggle } : undefined} />
      <section class="change" aria-label="The change" aria-busy=${!isShown && !preview.error}>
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
          isEditing &&
          html`<${Editor} field=${action?.field} value=${choice.value ?? fitted?.field?.value} focusCount=${focusCount}
            onChange=${(/** @type {string} */ value) => pick({ values: { ...values, [index]: value } })} />`
        }
        <div class="changes" tabindex="0" role="group" aria-label="What will be written">
          ${
            preview.value &&
            html`
              <h2 class="clip">${changes ? `Will ${extentOf(preview.value)} in ${sourcesOf(preview.value)}` : idle}</h2>
              ${finding.worded_by && action?.field && html`<p class="byline">The wording is ${finding.worded_by === "model" ? "the local model’s" : "your agent’s"}. Check it against the notes.</p>`}
              <${Changes} key=${index} preview=${preview.value} cited=${finding.notes} />
            `
          }
          <div class="buttons aside">
            <${Button} look="quiet" keys="C" onClick=${() => copyPrompt(finding)}>Copy as a prompt<//>
            <${Button} decides look="quiet" keys="Shift+D" onClick=${() => mute(finding)}>Mute ${muteScope(finding)}<//>
          </div>
        </div>
      </section>
    </article>
    ${
      refusal &&
      html`
        <div class="refusal" role="alert">
          <p><strong>This cannot be applied.</strong> ${sentence(refusal)}</p>
          ${
            !BEYOND_A_PASS.test(refusal) &&
            html`<${Button} disabled=${state.snapshot.work.activity.state === "working"} onClick=${scan}>Check again<//>`
          }
        </div>
      `
    }
    <div class="decision" role="group" aria-label="Decision">
      <${Button} decides look="primary" keys="A" disabled=${!preview.value} onClick=${apply}>${deleted ? deletes : verb}<//>
      ${action?.field && html`<${Button} keys="E" onClick=${edit}>Edit<//>`}
      <span class="spacer" />
      <${Button} decides keys="H" onClick=${() => snooze(finding)}>Snooze<//>
      <${Button} decides keys="D" onClick=${() => dismiss(finding)}>Dismiss<//>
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
