// The rows that Settings is made of.

import { ask } from "../bridge.js";
import { html } from "../html.js";
import { Check } from "../parts/controls.js";
import { complain, configure, state } from "../store.js";

/** @import { Children } from "../html.js" */
/** @import { Config } from "../types.js" */

/**
 * Saves a change. If that fails, the controls go back to what the file says.
 * @param {(config: Config) => void} edit
 */
export const save = (edit) => configure(edit).catch(complain);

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
     * @param {{ unit: string, min?: number, max: number, step?: string, help?: string, disabled?: boolean }} options
     */
    amount: (key, name, { unit, min = 0, max, step = "1", help, disabled }) => {
      /** @param {{ currentTarget: HTMLInputElement }} event */
      const change = ({ currentTarget: field }) => {
        if (field.checkValidity()) {
          set(key, field.valueAsNumber);
        } else {
          field.value = field.defaultValue;
          complain(`“${name}” takes a ${step === "1" ? "whole " : ""}number from ${min} to ${max}.`);
        }
      };
      /** @param {HTMLInputElement | null} field */
      const show = (field) => {
        if (field && field !== document.activeElement) field.value = String(values[key]);
      };
      // The value is only a default, so that progress of a pass does not redraw over the typing.
      return html`
        <${Row} name=${name} help=${help}>
          <input ref=${show} type="number" required aria-label="${name} (${unit})" defaultValue=${values[key]}
            min=${min} max=${max} step=${step} disabled=${disabled} onChange=${change} />
          <span class="unit dim">${unit}</span>
        <//>
      `;
    },
  };
}
