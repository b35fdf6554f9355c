// The list of keys.

import { html } from "../html.js";
import { update } from "../store.js";
import { Sheet } from "./controls.js";

export const MOD = navigator.platform.startsWith("Mac") ? "⌘" : "Ctrl";

/** @type {[string[], string][]} */
const KEYS = [
  [["J", "K"], "Next, previous"],
  [["Space"], "Scroll down; with ⇧, up"],
  [["A"], "Apply the change shown"],
  [["1–9"], "Choose another action"],
  [["E"], "Edit before applying"],
  [[MOD, "↵"], "Apply while editing"],
  [["D"], "Dismiss"],
  [["⇧", "D"], "Mute this kind here"],
  [["H"], "Snooze"],
  [["Z"], "Undo the last decision"],
  [["O"], "Open the file in your editor"],
  [["C"], "Copy as a prompt"],
  [["N"], "Show new findings"],
  [["/"], "Filter or search"],
  [["M"], "Map of the notes"],
  [[MOD, "1–4"], "The four views"],
  [[MOD, ","], "Settings"],
];

export function KeysSheet() {
  return html`
    <${Sheet} title="Keys" onClose=${() => update({ sheet: "" })}>
      <dl class="keys">
        ${KEYS.map(([keys, does]) => html`<div><dt>${keys.map((key) => html`<kbd>${key}</kbd>`)}</dt><dd>${does}</dd></div>`)}
      </dl>
    <//>
  `;
}
