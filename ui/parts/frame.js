// The two panes that every view fills.

import { number } from "../format.js";
import { html } from "../html.js";
import { state, update } from "../store.js";
import { Banner, Hints } from "./problems.js";
import { StatusLine } from "./work.js";

/** @import { Children } from "../html.js" */

/** @param {{ side: Children, children: Children }} props */
export function Frame({ side, children }) {
  const pending = state.snapshot.inbox.length;
  return html`
    <div class="frame">
      <aside aria-label="Sidebar">
        <nav aria-label="Views">
          <${Tab} view="inbox">Inbox${pending > 0 && html` <span class="count">${number(pending)}</span>`}<//>
          <${Tab} view="notes">Notes<//>
          <${Tab} view="history">History<//>
          <${Tab} view="projects">Projects<//>
          <${Tab} view="settings" label="Settings">
            <svg viewBox="0 0 16 16" width="16" height="16" aria-hidden="true" fill="none" stroke="currentColor">
              <circle cx="8" cy="8" r="4.1" stroke-width="2.6" />
              <circle cx="8" cy="8" r="6" stroke-width="2.4" stroke-dasharray="2.5 2.212" stroke-dashoffset="1.25" />
            </svg>
          <//>
        </nav>
        ${side}
        ${state.view === "inbox" && html`<${Hints} />`}
        <${StatusLine} />
      </aside>
      <main>
        <${Banner} />
        ${children}
      </main>
    </div>
  `;
}

/** @param {{ view: import("../store.js").View, label?: string, children: Children }} props */
function Tab({ view, label, children }) {
  return html`
    <button type="button" id="tab-${view}" aria-label=${label} title=${label}
      aria-current=${state.view === view ? "page" : undefined} onClick=${() => update({ view })}>${children}</button>
  `;
}
