// Starts the page and keeps it in step with the tray process.

import { App } from "./app.js";
import { ask, listen } from "./bridge.js";
import { html } from "./html.js";
import { openFinding, refresh } from "./inbox/queue.js";
import { onUpdate, state, update } from "./store.js";
import { render } from "./vendor/preact.js";

/** Goes where the tray or a notification asked. */
async function follow() {
  const route = await ask({ call: "route" });
  await refresh();
  if (route?.view === "finding") openFinding(route.id);
  else if (route) update({ view: route.view });
}

await listen((signal) => {
  if (signal.signal === "changed") refresh();
  else if (signal.signal === "route") follow();
  else if (state.snapshot) update({ snapshot: { ...state.snapshot, work: signal.work } });
});
await follow();
onUpdate(() => render(html`<${App} />`, document.body));
update({});

// The browser's own menu offers Reload and Back, which mean nothing here.
window.addEventListener("contextmenu", (event) => {
  const inField = event.target instanceof Element && event.target.matches("input, textarea");
  if (!inField && window.getSelection()?.isCollapsed) event.preventDefault();
});
