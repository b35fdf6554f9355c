// When helix-bg works, when it speaks up, and how it starts.

import { ask } from "../bridge.js";
import { tilde } from "../format.js";
import { withValue } from "../hooks.js";
import { html } from "../html.js";
import { Button } from "../parts/controls.js";
import { scan } from "../parts/work.js";
import { complain, state, update } from "../store.js";
import { Row, rowsFor, save } from "./rows.js";

export function Schedule() {
  const { config, work } = state.snapshot;
  const { toggle, amount } = rowsFor("schedule");
  return html`
    <${Row} name="Now" help=${work.activity.text}>
      ${work.activity.state === "paused" && html`<${Button} onClick=${() => ask({ call: "resume" })}>Resume<//>`}
      <${Button} disabled=${work.activity.state === "working"} onClick=${scan}>Scan now<//>
    <//>
    <h2>Check changed notes when</h2>
    ${amount("quiet_minutes", "The agent has been quiet for", { unit: "min", max: 1440, step: "any" })}
    ${amount("max_cpu_percent", "Other programs use at most", { unit: "% CPU", min: 1, max: 100 })}
    ${amount("min_free_memory_mb", "Free memory is at least", { unit: "MB", max: 1_000_000 })}
    <h2>Battery</h2>
    ${toggle("on_battery", "Also check on battery")}
    ${amount("min_battery_percent", "While the charge is above", { unit: "%", max: 100, disabled: !config.schedule.on_battery })}
  `;
}

/** @type {[number, string][]} */
const BARS = [
  [0.9, "Near-certain findings"],
  [0.8, "Confident findings"],
  [0.6, "Likely findings"],
];

export function Notifications() {
  const { enabled, min_confidence } = state.snapshot.config.notifications;
  const { toggle, amount } = rowsFor("notifications");
  const bars = BARS.some(([bar]) => bar === min_confidence)
    ? BARS
    : [...BARS, [min_confidence, `Confidence ${min_confidence} and above`]];
  /** @param {string} bar */
  const setBar = (bar) =>
    save(({ notifications }) => Object.assign(notifications, { min_confidence: Number(bar) }));
  return html`
    ${toggle("enabled", "Notify me", { help: "Never twice for one finding, and only while you are at the machine." })}
    <${Row} name="About">
      <select aria-label="Notify about" disabled=${!enabled} value=${min_confidence} onChange=${withValue(setBar)}>
        ${bars.map(([bar, label]) => html`<option value=${bar}>${label}</option>`)}
      </select>
    <//>
    ${amount("per_day", "At most", { unit: "a day", max: 100, disabled: !enabled, help: "A new contradiction or a stored secret may exceed this." })}
    ${toggle("hide_note_text", "Hide note text", { disabled: !enabled, help: "For shared screens and the lock screen." })}
  `;
}

export function General() {
  const { config_path, demo, version, login_error } = state.snapshot;
  return html`
    ${rowsFor("app").toggle("start_at_login", "Start at login", { disabled: demo, help: demo ? "Not in the demo." : "Hidden, in the tray." })}
    ${login_error && html`<p class="warning">${login_error}</p>`}
    <${Row} name=${tilde(config_path)} help="Every setting is in this file. Edits by hand apply at once.">
      <${Button} onClick=${() => ask({ call: "open-config" }).catch(complain)}>Open<//>
    <//>
    <${Row} name="Keys"><${Button} keys="?" onClick=${() => update({ sheet: "keys" })}>Show<//><//>
    <${Row} name="helix-bg ${version}"><${Button} onClick=${() => ask({ call: "quit" })}>Quit<//><//>
  `;
}
