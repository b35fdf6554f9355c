// Picks the view, and holds what all views share.

import { ask } from "./bridge.js";
import { sentence } from "./format.js";
import { History } from "./history/history.js";
import { useKeys } from "./hooks.js";
import { html } from "./html.js";
import { undoLast } from "./inbox/decisions.js";
import { Inbox } from "./inbox/inbox.js";
import { refresh } from "./inbox/queue.js";
import { Notes } from "./notes/notes.js";
import { Button, Empty } from "./parts/controls.js";
import { KeysSheet } from "./parts/keys.js";
import { Projects } from "./projects/projects.js";
import { Settings } from "./settings/settings.js";
import { complain, state, update } from "./store.js";
import { Welcome } from "./welcome.js";

const VIEWS = {
  welcome: Welcome,
  inbox: Inbox,
  notes: Notes,
  history: History,
  projects: Projects,
  settings: Settings,
};

export function App() {
  useKeys({
    "?": () => update({ sheet: "keys" }),
    z: undoLast,
    " ": () => page(1),
    "Shift+ ": () => page(-1),
    "Mod+1": () => update({ view: "inbox" }),
    "Mod+2": () => update({ view: "notes" }),
    "Mod+3": () => update({ view: "history" }),
    "Mod+4": () => update({ view: "projects" }),
    "Mod+,": () => update({ view: "settings" }),
    "Mod+w": () => ask({ call: "close" }),
  });
  return html`
    <${state.fault ? Fault : VIEWS[state.view]} />
    ${state.sheet === "keys" && html`<${KeysSheet} />`}
    <div class="toasts" role="status">${state.toast && html`<${Toast} toast=${state.toast} />`}</div>
  `;
}

/** @param {number} direction */
function page(direction) {
  // A finding's evidence and its change each scroll, one after the other.
  const boxes = [...document.querySelectorAll(".pane, .evidence, .changes")];
  for (const box of direction > 0 ? boxes : boxes.reverse()) {
    const before = box.scrollTop;
    box.scrollBy(0, direction * box.clientHeight * 0.8);
    if (box.scrollTop !== before) return;
  }
}

function Fault() {
  const inConfig = state.fault.includes("config.toml");
  return html`
    <main class="page">
      <${Empty} title=${inConfig ? "There is a mistake in config.toml" : "helix-bg cannot read its state"} text=${sentence(state.fault)}>
        ${
          inConfig &&
          html`<${Button} onClick=${() => ask({ call: "open-config" }).catch(complain)}>Open config.toml<//>`
        }
        <${Button} onClick=${refresh}>Try again<//>
      <//>
    </main>
  `;
}

/** @param {{ toast: import("./store.js").Toast }} props */
function Toast({ toast }) {
  return html`
    <div class="toast ${toast.failed ? "failed" : ""}">
      <span>${sentence(toast.text)}</span>
      ${toast.undoable && html`<${Button} decides look="quiet" keys="Z" onClick=${undoLast}>Undo<//>`}
      ${toast.failed && html`<${Button} look="quiet" onClick=${() => update({ toast: null })}>Close<//>`}
    </div>
  `;
}
