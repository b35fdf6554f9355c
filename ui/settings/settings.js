// Settings: a face for `config.toml`. Each change is saved, and applies, at once.

import { html } from "../html.js";
import { Frame } from "../parts/frame.js";
import { List } from "../parts/list.js";
import { state, update } from "../store.js";
import { Agents } from "./agents.js";
import { Findings } from "./findings.js";
import { General, Notifications, Schedule } from "./habits.js";
import { Judge } from "./judge.js";
import { Models } from "./models.js";
import { Projects } from "./projects.js";
import { Sources } from "./sources.js";
import { Sync } from "./sync.js";

const SECTIONS = [
  { id: "sources", name: "Sources", Section: Sources },
  { id: "projects", name: "Repositories", Section: Projects },
  { id: "findings", name: "Findings", Section: Findings },
  { id: "models", name: "Models", Section: Models },
  { id: "judge", name: "Judge", Section: Judge },
  { id: "sync", name: "Sync", Section: Sync },
  { id: "schedule", name: "Schedule", Section: Schedule },
  { id: "notifications", name: "Notifications", Section: Notifications },
  { id: "agents", name: "Agents", Section: Agents },
  { id: "general", name: "General", Section: General },
];

export function Settings() {
  const open = SECTIONS.find((section) => section.id === state.section);
  const side = html`
    <${List} label="Settings" items=${SECTIONS} selected=${state.section} rowHeight=${34}
      row=${(/** @type {{ name: string }} */ section) => section.name}
      onSelect=${(/** @type {string} */ section) => update({ section })} />
  `;
  return html`
    <${Frame} side=${side}>
      <article key=${state.section} class="scroll pane settings" tabindex="0" aria-label=${open?.name}>
        <h1>${open?.name}</h1>
        ${open && html`<${open.Section} />`}
      </article>
    <//>
  `;
}
