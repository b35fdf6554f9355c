// The Notes view: search on the left, and one note or the map on the right.

import { ask } from "../bridge.js";
import { count, day, headline } from "../format.js";
import { useAnswer, useKeys, withValue } from "../hooks.js";
import { html } from "../html.js";
import { Button, Empty } from "../parts/controls.js";
import { Frame } from "../parts/frame.js";
import { List, rowOf, TALL_ROW } from "../parts/list.js";
import { Bar } from "../parts/work.js";
import { state, update } from "../store.js";
import { useLayoutEffect, useMemo, useRef } from "../vendor/hooks.js";
import { NoteDetail } from "./detail.js";
import { edition, readLibrary, search, wordsOf } from "./library.js";
import { NoteMap } from "./map.js";

/** @import { Note } from "./library.js" */

/** A search by meaning starts a process and loads a model, so it waits for a pause in the typing. */
const PAUSE_MS = 350;
/** With more notes than this, searching at every key would hold up the typing. */
const SEARCHED_AT_EACH_KEY = 5000;

export function Notes() {
  const { query } = state;
  /** @param {string} typed */
  const setQuery = (typed) => update({ query: typed });
  const { value: library, error } = useAnswer(readLibrary, edition());
  const ranking = useAnswer(
    async () => (query.trim() ? ask({ call: "search", query }) : []),
    query,
    PAUSE_MS,
  );
  const isLarge = (library?.notes.length ?? 0) > SEARCHED_AT_EACH_KEY;
  const paused = useAnswer(async () => query, query, PAUSE_MS / 2).value ?? "";
  const settled = isLarge ? paused : query;
  const ranked = ranking.fresh ? ranking.value : undefined;
  const found = useMemo(
    () => (library ? search(library, settled, ranked ?? []) : []),
    [library, settled, ranked],
  );
  const isSearch = settled.trim() !== "";
  const open = library?.byId.get(state.note);
  const lastRead = useRef(open);
  lastRead.current = open ?? lastRead.current;
  const located = isSearch && found.length === 1 ? found[0] : lastRead.current;
  const focusSearch = () => document.getElementById("search")?.focus();
  const showMap = () => update({ note: "" });
  useKeys({
    "/": focusSearch,
    "Mod+f": focusSearch,
    m: showMap,
    Escape: open ? showMap : () => setQuery(""),
  });

  // Enter may come before any match has. The first is then opened when it arrives.
  const awaited = useRef("");
  useLayoutEffect(() => {
    if (!query || awaited.current !== query || !ranking.fresh || settled !== query) return;
    awaited.current = "";
    update({ note: found[0]?.id ?? "" });
  });
  /** @param {KeyboardEvent & { currentTarget: HTMLElement }} event */
  const leave = ({ key, currentTarget, isComposing }) => {
    if (isComposing || !["Escape", "Enter", "ArrowDown"].includes(key)) return;
    if (key === "Escape") setQuery("");
    else if (ranking.fresh || (found.length && settled === query)) update({ note: found[0]?.id ?? "" });
    else awaited.current = query;
    currentTarget.blur();
  };
  const progress = ranking.error ? ", by words only" : ranking.fresh ? "" : ", searching by meaning…";
  const side = html`
    <div class="tools" role="search">
      <input id="search" type="search" placeholder="Search by words or meaning" aria-label="Search notes" spellcheck=${false}
        value=${query} onInput=${withValue(setQuery)} onKeyDown=${leave} />
      ${isSearch && html`<p class="meta" role="status" title=${ranking.error}>${count(found.length, "note")}${progress}</p>`}
    </div>
    <${List} label="Notes" items=${found} selected=${state.note} rowHeight=${TALL_ROW}
      row=${(/** @type {Note} */ note) => rowOf(headline(note.text), note.topic, day(note.created))}
      onSelect=${(/** @type {string} */ note) => update({ note })} />
  `;

  const pane = () => {
    if (error) return html`<${Empty} title="The notes could not be read" text=${error} />`;
    if (!library)
      return html`<${Empty} title="Reading your notes" extra=${html`<${Bar} share=${null} label="Reading" />`} />`;
    if (!library.notes.length)
      return html`<${Empty} title="No notes yet" text="They appear here once your agent has stored some." />`;
    if (state.note && !open) {
      return html`
        <${Empty} title="This note is no longer there" text="It was retired or deleted."><${Button} keys="M" onClick=${showMap}>Map<//><//>
      `;
    }
    // The map stays mounted, so that it keeps its zoom and its day while a note is read.
    return html`
      ${open && html`<${NoteDetail} key=${open.id} note=${open} library=${library} words=${wordsOf(query)} />`}
      <${NoteMap} library=${library} found=${isSearch ? found : null} located=${located?.id} hidden=${!!open} />
    `;
  };
  return html`<${Frame} side=${side}>${pane()}<//>`;
}
