// The rows that Settings is made of.

import { ask } from "../bridge.js";
import { number } from "../format.js";
import { html } from "../html.js";
import { Check } from "../parts/controls.js";
import { scan } from "../parts/work.js";
import { complain, configure, state } from "../store.js";
import { useLayoutEffect, useRef, useState } from "../vendor/hooks.js";

/** @import { Children } from "../html.js" */
/** @import { Config } from "../types.js" */
/** @typedef {{ unit: string, min?: number, max: number, step?: string, help?: string, disabled?: boolean }} AmountOptions */

/**
 * Saves a change. If that fails, the controls go back to what the file says.
 * @param {(config: Config) => void} edit
 */
export const save = (edit) => configure(edit).catch(complain);

/** Shows the effect of a change to what is read. The first run has a button for that, and a pause holds. */
export function scanAgain() {
  if (state.view !== "welcome" && state.snapshot.work.activity.state !== "paused") scan();
}

/** @param {(config: Config) => void} edit */
export const saveAndScan = (edit) => configure(edit).then(scanAgain, complain);

/**
 * Asks for a file or folder with the system's dialog, and saves it unless that is cancelled.
 * @param {import("../types.js").Wanted} wanted
 * @param {(config: Config, path: string) => void} edit
 */
export async function savePicked(wanted, edit) {
  const path = await ask({ call: "pick", wanted }).catch(complain);
  if (path) await save((config) => edit(config, path));
}

/**
 * @template T
 * @param {T[]} list
 * @param {T} item
 * @param {boolean} present
 */
export const withItem = (list, item, present) => [
  ...list.filter((other) => other !== item),
  ...(present ? [item] : []),
];

/** @param {{ name: Children, help?: Children, children?: Children }} props */
export function Row({ name, help, children }) {
  return html`
    <div class="setting">
      <div><span>${name}</span>${help && html`<span class="help">${help}</span>`}</div>
      ${children}
    </div>
  `;
}

/**
 * Returns the rows for one table of `config.toml`.
 * @template {keyof Config} Table
 * @param {Table} table
 */
export function rowsFor(table) {
  const values = state.snapshot.config[table];
  /** @param {keyof Config[Table]} key @param {boolean | number} value */
  const set = (key, value) => save((config) => Object.assign(config[table], { [key]: value }));
  return {
    /**
     * @param {keyof Config[Table]} key
     * @param {string} name
     * @param {{ help?: string, disabled?: boolean }} options
     */
    toggle: (key, name, { help, disabled } = {}) => html`
      <${Row} name=${name} help=${help}>
        <${Check} label=${name} checked=${values[key]} disabled=${disabled} onChange=${(/** @type {boolean} */ on) => set(key, on)} />
      <//>
    `,
    /**
     * @param {keyof Config[Table]} key
     * @param {string} name
     * @param {AmountOptions} options
     */
    amount: (key, name, options) => html`
      <${Amount} key=${key} name=${name} value=${values[key]} onChange=${(/** @type {number} */ value) => set(key, value)} ...${options} />
    `,
  };
}

/** @param {AmountOptions & { name: string, value: number, onChange: (value: number) => void }} props */
function Amount({ name, value, onChange, unit, min = 0, max, step = "1", help, disabled }) {
  const [isWrong, setWrong] = useState(false);
  const field = useRef(/** @type {HTMLInputElement | null} */ (null));
  // The field is not bound to the value, so that a save or a pass does not redraw over the typing.
  useLayoutEffect(() => {
    if (!field.current || field.current === document.activeElement) return;
    field.current.value = String(value);
    setWrong(false);
  }, [value]);
  /** @param {{ currentTarget: HTMLInputElement }} event */
  const change = ({ currentTarget: { validity, valueAsNumber } }) => {
    setWrong(!validity.valid);
    if (validity.valid) onChange(valueAsNumber);
  };
  const refusal = `Not saved: it takes a ${step === "1" ? "whole " : ""}number from ${number(min)} to ${number(max)}.`;
  return html`
    <${Row} name=${name} help=${isWrong ? html`<span class="refused" role="alert">${refusal}</span>` : help}>
      <input ref=${field} type="number" required aria-label="${name} (${unit})" aria-invalid=${isWrong}
        min=${min} max=${max} step=${step} disabled=${disabled} onChange=${change}
        onInput=${() => field.current?.validity.valid && setWrong(false)} />
      <span class="unit dim">${unit}</span>
    <//>
  `;
}
