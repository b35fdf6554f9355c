// The story of a name: the notes that mention it and the commits that changed it, in time order.

import { ask } from "../bridge.js";
import { count, day, dotted, number, plain } from "../format.js";
import { useAnswer } from "../hooks.js";
import { html } from "../html.js";
import { Button } from "../parts/controls.js";
import { Prose } from "../parts/prose.js";
import { found } from "../parts/spans.js";
import { state, update } from "../store.js";
import { useState } from "../vendor/hooks.js";
import { edition } from "./library.js";

/** @import { About, Event, Remark } from "../types.js" */

const FIRST_NOTES = 30;

/** @param {string} name */
export const openName = (name) => update({ note: "", about: { name, from: state.note || state.about.from } });
export const closeName = () => update({ note: state.about.from, about: { name: "", from: "" } });
export const showMap = () => update({ note: "", about: { name: "", from: "" } });

/** From a note to the story that it was opened from, or else to the map. */
export function BackButton() {
  return state.about.name
    ? html`<${Button} keys="Esc" onClick=${() => update({ note: "" })}>Story<//>`
    : html`<${Button} keys="M" onClick=${showMap}>Map<//>`;
}

/**
 * A link at the first mention of each name that has a story.
 * @param {string} text
 */
export function useNameLinks(text) {
  const names = useAnswer(() => ask({ call: "names", text }), text).value ?? [];
  const mentions = found(text, names).map((span) => ({ ...span, name: text.slice(span.from, span.to) }));
  const first = new Map(mentions.toReversed().map((mention) => [mention.name, mention]));
  return [...first.values()].map(({ from, to, name }) => ({ from, to, onClick: () => openName(name) }));
}

/** @param {{ name: string }} props */
export function Story({ name }) {
  const [limit, setLimit] = useState(FIRST_NOTES);
  const { value: about, error } = useAnswer(
    () => ask({ call: "about", name, limit }),
    `${limit} ${edition()}`,
  );
  const names = about ? [about.name, ...about.other_names.map((other) => other.name)] : [];
  return html`
    <div class="toolbar">
      <h1 class="clip" dir="auto">${about?.name ?? name}</h1>
      <span class="spacer" />
      <${Button} keys="Esc" onClick=${closeName}>${state.about.from ? "Back" : "Map"}<//>
    </div>
    <article class="scroll pane story" tabindex="0" aria-label="Story" aria-busy=${!about && !error}>
      ${error && html`<p class="warning" role="alert">${error}</p>`}
      ${
        about &&
        html`
          <p class="meta wrap">${summary(about)}</p>
          ${nameList("Also called", about.other_names)}
          ${nameList("Goes with", about.related)}
          ${about.untold > 0 && html`<${Button} look="quiet" onClick=${() => setLimit(4 * limit)}>Show more notes (${number(about.untold)})<//>`}
          ${about.story.length > 0 && html`<ol>${about.story.map((event) => html`<${Entry} event=${event} names=${names} />`)}</ol>`}
        `
      }
    </article>
  `;
}

/** @param {About} about */
function summary({ notes, untold }) {
  const projects = [...new Set(notes.flatMap((note) => note.project ?? []))].sort();
  if (!notes.length) return "No note mentions it.";
  return dotted(count(notes.length + untold, "note"), !untold && projects.join(", "));
}

/**
 * @param {string} label
 * @param {{ name: string }[]} names
 */
function nameList(label, names) {
  const link = (/** @type {{ name: string }} */ { name }) =>
    html`<button type="button" class="name" dir="auto" onClick=${() => openName(name)}>${name}</button>`;
  return names.length > 0 && html`<p class="names"><span class="dim">${label}</span>${names.map(link)}</p>`;
}

/** @param {{ event: Event, names: string[] }} props */
function Entry({ event, names }) {
  const { kind, note, place, title, text } = event;
  const where = note
    ? html`<button type="button" class="link clip" onClick=${() => update({ note })}>${place}</button>`
    : html`<span class="clip">${dotted(event.project, `commit ${place}`)}</span>`;
  const isVoid = event.remarks.some((remark) => remark.kind === "stale" || remark.kind === "replaced");
  return html`
    <li class="${kind} ${isVoid ? "void" : ""}">
      <p class="meta"><span class="when">${day(event.when) || "Undated"}</span>${where}</p>
      ${title && html`<h2 class="clip" dir="auto">${plain(title)}</h2>`}
      <${Prose} text=${text} spans=${found(text, names, "i")} />
      ${event.remarks.map(remarkOf)}
    </li>
  `;
}

/** @param {Remark} remark */
function remarkOf({ kind, text, quote, note }) {
  const words = text.split("`").map((part, at) => (at % 2 ? html`<code>${part}</code>` : part));
  const lead = note
    ? html`<button type="button" class="name" onClick=${() => update({ note })}>${words}</button>`
    : words;
  return html`<p class="remark ${kind}" dir="auto">${lead}${quote ? `: “${quote}”` : "."}</p>`;
}
