// The Notes view: search on the left, and one note or the map on the right.

import { ask } from "../bridge.js";
import { count, day, headline } from "../format.js";
import { useAnswer, useKeys, withValue } from "../hooks.js";
import { html } from "../html.js";
import { Button, Empty, Segments } from "../parts/controls.js";
import { Frame } from "../parts/frame.js";
import { List, rowOf, TALL_ROW } from "../parts/list.js";
import { typeset } from "../parts/prose.js";
import { Bar } from "../parts/work.js";
import { state, update } from "../store.js";
import { useLayoutEffect, useMemo, useRef } from "../vendor/hooks.js";
import { DeletedDetail, deletedRow, searchDeleted } from "./deleted.js";
import { NoteDetail } from "./detail.js";
import { edition, readDeleted, readLibrary, search, wordsOf } from "./library.js";
import { NoteMap } from "./map.js";
import { closeName, openName, Story, showMap } from "./story.js";

/** @import { Note } from "./library.js" */

/** A search by meaning starts a process and loads a model, so it waits for a pause in the typing. */
const PAUSE_MS = 350;
/** With more notes than this, searching at every key would hold up the typing. */
const SEARCHED_AT_EACH_KEY = 5000;
/** A search of up to three words may be for a name. */
const NAME = /^(?=.*[\p{L}\p{N}])\S{1,60}(\s+\S{1,60}){0,2}$/u;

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
  const deleted = useAnswer(readDeleted, edition()).value ?? [];
  const gone = open ? undefined : deleted.find((note) => note.id === state.note);
  const showsDeleted = state.showsDeleted && deleted.length > 0;
  const listed = showsDeleted ? searchDeleted(deleted, settled) : found;
  // The next note is set while this one is read.
  const next = open && found[found.indexOf(open) + 1];
  if (next) typeset(next.text);
  const name = state.note ? "" : state.about.name;
  useKeys({
    "/": focusSearch,
    "Mod+f": focusSearch,
    m: showMap,
    Escape: state.note ? () => update({ note: "" }) : name ? closeName : () => setQuery(""),
  });

  // Enter may come before any match has. The first is then opened when it arrives.
  const awaited = useRef("");
  useLayoutEffect(() => {
    if (!query || awaited.current !== query || !ranking.fresh || settled !== query) return;
    awaited.current = "";
    update({ note: listed[0]?.id ?? "" });
  });
  /** @param {KeyboardEvent & { currentTarget: HTMLElement }} event */
  const leave = ({ key, currentTarget, isComposing }) => {
    if (isComposing || !["Escape", "Enter", "ArrowDown"].includes(key)) return;
    if (key === "Escape") setQuery("");
    else if (ranking.fresh || (listed.length && settled === query)) update({ note: listed[0]?.id ?? "" });
    else awaited.current = query;
    currentTarget.blur();
  };
  const progress = ranking.error ? ", by words only" : ranking.fresh ? "" : ", searching by meaning…";
  const side = html`
    <div class="tools" role="search">
      <input id="search" type="search" placeholder="Search by words or meaning" aria-label="Search notes" spellcheck=${false}
        value=${query} onInput=${withValue(setQuery)} onKeyDown=${leave} />
      ${
        deleted.length > 0 &&
        html`<${Segments} label="Show" value=${showsDeleted ? "deleted" : "present"} options=${[["present", "Present"], ["deleted", "Deleted"]]}
          onChange=${(/** @type {string} */ shelf) => update({ showsDeleted: shelf === "deleted" })} />`
      }
      ${isSearch && html`<p class="meta" role="status" title=${ranking.error}>${count(listed.length, "note")}${showsDeleted ? "" : progress}</p>`}
      ${NAME.test(settled.trim()) && html`<button type="button" class="meta name" onClick=${() => openName(settled.trim())}><span class="clip">About “${settled.trim()}”</span></button>`}
    </div>
    <${List} label="Notes" items=${listed} selected=${state.note} rowHeight=${TALL_ROW}
      row=${showsDeleted ? deletedRow : (/** @type {Note} */ note) => rowOf(headline(note.text), note.topic, day(note.created))}
      onSelect=${(/** @type {string} */ note) => update({ note })} />
  `;

  const pane = () => {
    if (gone) return html`<${DeletedDetail} key=${gone.id} note=${gone} />`;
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
      ${name && html`<${Story} key=${name} name=${name} />`}
      <${NoteMap} library=${library} found=${isSearch ? found : null} located=${located?.id} hidden=${!!(open || name)} />
    `;
  };
  return html`<${Frame} side=${side}>${pane()}<//>`;
}
