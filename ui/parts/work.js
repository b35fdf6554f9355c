// What helix-bg is doing: a pass, a download, or waiting.

import { ask } from "../bridge.js";
import { count, dotted, moment, size } from "../format.js";
import { html } from "../html.js";
import { complain, state } from "../store.js";
import { Button } from "./controls.js";

export const scan = () => ask({ call: "scan" }).catch(complain);

/** @param {boolean} generative */
export const download = (generative) => ask({ call: "download", generative }).catch(complain);

/** @param {boolean} optional */
export function missingBytes(optional) {
  const models = state.snapshot.models.filter((model) => model.required !== optional);
  return models.reduce((sum, model) => sum + model.download_bytes, 0);
}

/** The work under way, with the share done where that is known. */
export function underWay() {
  const { download, activity } = state.snapshot.work;
  const { text, progress } = activity;
  if (download) {
    if (!download.total) return { text: "Starting the download", share: null };
    return {
      text: `Downloading ${size(download.done)} of ${size(download.total)}`,
      share: download.done / download.total,
    };
  }
  if (activity.state !== "working") return null;
  return {
    text,
    share: progress && "total" in progress ? progress.done / Math.max(progress.total, 1) : null,
  };
}

/** @param {{ share: number | null, label: string }} props */
export function Bar({ share, label }) {
  return html`
    <div class="bar ${share === null ? "unknown" : ""}" role="progressbar" aria-label=${label}
      aria-valuenow=${share === null ? undefined : Math.round(share * 100)}>
      <div style=${share === null ? {} : { width: `${share * 100}%` }} />
    </div>
  `;
}

export function StatusLine() {
  const { overview, work } = state.snapshot;
  const busy = underWay();
  const pass = overview.sources.length > 0 && overview.last_pass;
  const checked = pass
    ? dotted(count(pass.stats.notes, "note"), `checked ${moment(pass.finished)}`)
    : "Not checked yet";
  const paused = work.activity.state === "paused";
  return html`
    <div class="status">
      ${busy && html`<${Bar} share=${busy.share} label=${busy.text} />`}
      <span class="clip" title=${work.activity.text}>${busy?.text ?? (paused ? work.activity.text : checked)}</span>
      ${work.download && html`<${Button} look="quiet" onClick=${() => ask({ call: "stop-download" })}>Stop<//>`}
      ${!busy && paused && html`<${Button} look="quiet" onClick=${() => ask({ call: "resume" })}>Resume<//>`}
      ${
        !busy &&
        !paused &&
        html`
          <button type="button" class="again" aria-label="Scan now" title="Scan now" onClick=${scan}>
            <svg viewBox="0 0 14 14" width="14" height="14" aria-hidden="true" fill="none" stroke="currentColor"
              stroke-width="1.5" stroke-linecap="round" stroke-linejoin="round">
              <path d="M12 7.5A5 5 0 1 1 10.9 4.3M11.5 1.5v3.2H8.3" />
            </svg>
          </button>
        `
      }
    </div>
  `;
}
