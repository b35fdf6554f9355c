// Buttons, ticks, sheets and empty states.

import { html } from "../html.js";
import { useLayoutEffect, useRef } from "../vendor/hooks.js";

/** @import { Children } from "../html.js" */

/** The second click of a double click lands on the next finding, which nobody has read. */
const DOUBLE_CLICK_MS = 600;
const DOUBLE_CLICK_PX = 12;
/** @type {MouseEvent[]} The latest first. */
const clicks = [];
window.addEventListener("click", (click) => clicks.splice(0, 2, click, ...clicks.slice(0, 1)), {
  capture: true,
});

/** @param {MouseEvent} click */
function isSecond({ timeStamp, clientX, clientY }) {
  const before = clicks[1];
  if (!before || timeStamp - before.timeStamp >= DOUBLE_CLICK_MS) return false;
  return Math.hypot(clientX - before.clientX, clientY - before.clientY) < DOUBLE_CLICK_PX;
}

/**
 * A button that `decides` takes only the first click of a double click.
 * @param {{ look?: "primary" | "quiet", keys?: string, label?: string, disabled?: boolean, decides?: boolean,
 *   onClick: () => unknown, children: Children }} props
 */
export function Button({ look, keys, label, disabled, decides, onClick, children }) {
  /** @param {MouseEvent} event */
  const click = (event) => (decides && isSecond(event)) || onClick();
  return html`
    <button type="button" class="button ${look ?? ""}" disabled=${disabled} aria-label=${label}
      aria-keyshortcuts=${keys} onClick=${click}>
      <span class="clip">${children}</span>
      ${keys && html`<kbd aria-hidden="true">${keys.replace("Shift+", "⇧")}</kbd>`}
    </button>
  `;
}

/** @param {{ label: string, open: boolean, onClick: () => void }} props */
export function Unfold({ label, open, onClick }) {
  return html`
    <button type="button" class="icon unfold" aria-label=${label} title=${label} aria-expanded=${open} onClick=${onClick}>
      <svg viewBox="0 0 12 12" aria-hidden="true"><path d="m2.5 4.5 3.5 3.5 3.5-3.5" /></svg>
    </button>
  `;
}

/** @param {{ checked: boolean, label?: string, disabled?: boolean, onChange: (on: boolean) => void, children?: Children }} props */
export function Check({ checked, label, disabled, onChange, children }) {
  return html`
    <label class="check">
      <input type="checkbox" checked=${checked} disabled=${disabled} aria-label=${label}
        onChange=${(/** @type {{ currentTarget: HTMLInputElement }} */ event) => onChange(event.currentTarget.checked)} />
      ${children && html`<span>${children}</span>`}
    </label>
  `;
}

/** @param {{ label: string, options: [string, string][], value: string, onChange: (value: string) => void }} props */
export function Segments({ label, options, value, onChange }) {
  return html`
    <div class="segments" role="group" aria-label=${label}>
      ${options.map(
        ([name, text]) =>
          html`<button type="button" aria-pressed=${name === value} onClick=${() => onChange(name)}>${text}</button>`,
      )}
    </div>
  `;
}

/** @param {{ title: string, text?: string, extra?: Children, children?: Children }} props */
export function Empty({ title, text, extra, children }) {
  return html`
    <div class="empty">
      <h1>${title}</h1>
      ${text && html`<p class="dim">${text}</p>`}
      ${extra}
      ${children && html`<div class="buttons">${children}</div>`}
    </div>
  `;
}

/** @param {{ title: string, onClose: () => void, footer?: Children, children: Children }} props */
export function Sheet({ title, onClose, footer, children }) {
  const dialog = useRef(/** @type {HTMLDialogElement | null} */ (null));
  useLayoutEffect(() => {
    dialog.current?.showModal();
    dialog.current?.focus();
  }, []);
  return html`
    <dialog ref=${dialog} tabindex="-1" aria-label=${title} onClose=${onClose}>
      <h1>${title}</h1>
      <div class="scroll" tabindex="0" role="group" aria-label=${title}>${children}</div>
      <div class="buttons">
        <${Button} onClick=${() => dialog.current?.close()}>${footer ? "Cancel" : "Close"}<//>
        ${footer}
      </div>
    </dialog>
  `;
}
