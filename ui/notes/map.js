// Every note laid out by meaning, with controls for colour, zoom and time.

import { ask } from "../bridge.js";
import { count, day, headline } from "../format.js";
import { useAnswer, withValue } from "../hooks.js";
import { html } from "../html.js";
import { Button, Empty, Segments } from "../parts/controls.js";
import { Bar, missingBytes } from "../parts/work.js";
import { state, update } from "../store.js";
import { useEffect, useMemo, useRef, useState } from "../vendor/hooks.js";
import { edition, readPositions } from "./library.js";
import { nearest, paint, placeOfSingled, WHOLE, zoomed } from "./paint.js";
import { colourBy, outlines, plot } from "./plot.js";

/** @import { Library, Note } from "./library.js" */
/** @import { Dot } from "./plot.js" */
/** @import { Camera, Scene } from "./paint.js" */

const STEPS = 200;
const STEP_MS = 30;

/** @param {{ library: Library, found: Note[] | null, located?: string, hidden: boolean }} props */
export function NoteMap({ library, found, located, hidden }) {
  const wanted = useRef(false);
  wanted.current ||= !hidden;
  const positions = useAnswer(
    async () => (wanted.current ? readPositions() : undefined),
    `${wanted.current}${edition()}`,
  );
  const dots = useMemo(
    () => (positions.value ? plot(library.notes, positions.value) : []),
    [library, positions.value],
  );
  const [grouping, setGrouping] = useState("");
  const by =
    grouping || (dots.some((dot) => dot.note.project !== dots[0]?.note.project) ? "project" : "topic");
  const groups = useMemo(() => colourBy(dots, by === "project" ? "project" : "topic"), [dots, by]);
  const { inbox } = state.snapshot;
  const named = useAnswer(() => ask({ call: "past" }), edition()).value?.themes;
  const themes = useMemo(() => outlines(dots, [...inbox, ...(named ?? [])]), [dots, inbox, named]);
  const matches = useMemo(() => found && new Set(found), [found]);
  const [step, setStep] = useState(STEPS);
  const [playing, setPlaying] = useState(false);
  const [camera, setCamera] = useState(WHOLE);

  const singled = useMemo(() => dots.find((dot) => dot.note.id === located), [dots, located]);
  useEffect(() => {
    if (singled && !hidden) setStep(STEPS);
  }, [singled, hidden]);
  useEffect(() => {
    if (!playing) return;
    if (step >= STEPS) return setPlaying(false);
    const timer = setTimeout(() => setStep(step + 1), STEP_MS);
    return () => clearTimeout(timer);
  }, [playing, step]);

  if (hidden) return null;
  if (positions.error) return html`<${Empty} title="The map could not be drawn" text=${positions.error} />`;
  if (!positions.value)
    return html`<${Empty} title="Laying out the map" extra=${html`<${Bar} share=${null} label="Laying out" />`} />`;
  if (!dots.length) {
    const text = missingBytes(false)
      ? "It needs the models, which are in Settings."
      : "It appears after the next scan.";
    return html`<${Empty} title="No map yet" text=${text} />`;
  }

  const start = dots.find((dot) => dot.time > 0)?.time ?? 0;
  const end = dots.at(-1)?.time ?? 0;
  const until = step === STEPS ? end : start + ((end - start) * step) / STEPS;
  const shown = dots.findLastIndex((dot) => dot.time <= until) + 1;
  const caption = `${count(shown, "note")}${end > start ? ` by ${day(until)}` : ""}`;
  const play = () => {
    if (step === STEPS) setStep(0);
    setPlaying(!playing);
  };
  return html`
    <div class="toolbar">
      <h1>Map</h1>
      <span class="spacer" />
      ${camera !== WHOLE && html`<${Button} look="quiet" onClick=${() => setCamera(WHOLE)}>Show all<//>`}
      <${Segments} label="Colour by" value=${by} onChange=${setGrouping} options=${[["project", "By project"], ["topic", "By topic"]]} />
    </div>
    <${Canvas} scene=${{ dots, shown, groups, themes, matches, singled, camera }} onCamera=${setCamera} />
    <ul class="legend" aria-label="Legend">
      ${groups.names.map((name, at) => html`<li><i style=${{ background: `var(--group-${at})` }} /><span class="clip">${name}</span></li>`)}
      ${groups.others > 0 && html`<li><i />${count(groups.others, "other")}</li>`}
      ${themes.length > 0 && html`<li><i class="outline" />Theme</li>`}
    </ul>
    <div class="decision">
      <${Button} disabled=${end === start} onClick=${play}>${playing ? "Pause" : "Play"}<//>
      <input type="range" min="0" max=${STEPS} value=${step} disabled=${end === start} aria-label="Time" aria-valuetext=${caption}
        onInput=${withValue((value) => setStep(Number(value)))} />
      <span class="until dim">${caption}</span>
    </div>
  `;
}

/** A press that moves further than this is a drag. */
const CLICK_SLOP = 4;

/** @param {{ scene: Scene, onCamera: (next: (camera: Camera) => Camera) => void }} props */
function Canvas({ scene, onCamera }) {
  const canvas = useRef(/** @type {HTMLCanvasElement | null} */ (null));
  const drag = useRef(/** @type {{ x: number, y: number, moved: number } | null} */ (null));
  const [repaints, setRepaints] = useState(0);
  const [pointed, setPointed] = useState(/** @type {{ dot: Dot, x: number, y: number } | null} */ (null));

  useEffect(() => {
    const repaint = () => setRepaints((times) => times + 1);
    const [sizes, theme] = [new ResizeObserver(repaint), matchMedia("(prefers-color-scheme: dark)")];
    if (canvas.current) sizes.observe(canvas.current);
    theme.addEventListener("change", repaint);
    return () => {
      sizes.disconnect();
      theme.removeEventListener("change", repaint);
    };
  }, []);
  useEffect(() => {
    if (canvas.current) paint(canvas.current, scene);
  }, [...Object.values(scene), repaints]);

  /** @param {number} x @param {number} y */
  const pan = (x, y) => onCamera((camera) => ({ ...camera, x: camera.x + x, y: camera.y + y }));
  const singled = canvas.current && placeOfSingled(canvas.current, scene);
  useEffect(() => {
    if (!canvas.current) return;
    const at = placeOfSingled(canvas.current, scene);
    if (at && !at.inSight) pan(canvas.current.clientWidth / 2 - at.x, canvas.current.clientHeight / 2 - at.y);
  }, [scene.singled]);
  /** @param {PointerEvent & { currentTarget: HTMLCanvasElement }} event */
  const press = (event) => {
    event.currentTarget.setPointerCapture(event.pointerId);
    drag.current = { x: event.clientX, y: event.clientY, moved: 0 };
  };
  /** @param {PointerEvent & { currentTarget: HTMLCanvasElement }} event */
  const move = (event) => {
    const from = drag.current;
    if (!from) return setPointed(nearest(event.currentTarget, scene, event.offsetX, event.offsetY));
    const [x, y] = [event.clientX - from.x, event.clientY - from.y];
    drag.current = { x: event.clientX, y: event.clientY, moved: from.moved + Math.hypot(x, y) };
    if (drag.current.moved <= CLICK_SLOP) return;
    setPointed(null);
    pan(x, y);
  };
  /** @param {PointerEvent & { currentTarget: HTMLCanvasElement }} event */
  const release = (event) => {
    const isClick = drag.current && drag.current.moved <= CLICK_SLOP;
    const hit = isClick && nearest(event.currentTarget, scene, event.offsetX, event.offsetY);
    drag.current = null;
    if (hit) update({ note: hit.dot.note.id });
  };
  /** @param {WheelEvent & { currentTarget: HTMLCanvasElement }} event */
  const wheel = (event) => {
    event.preventDefault();
    const { clientWidth, clientHeight } = event.currentTarget;
    const [x, y] = [event.offsetX - clientWidth / 2, event.offsetY - clientHeight / 2];
    setPointed(null);
    onCamera((camera) => zoomed(camera, Math.exp(-event.deltaY / 300), x, y));
  };
  /** @param {number} by */
  const zoom = (by) => () => onCamera((camera) => zoomed(camera, by, 0, 0));
  /** @type {Record<string, () => void>} */
  const keys = {
    "+": zoom(1.4),
    "=": zoom(1.4),
    "-": zoom(1 / 1.4),
    ArrowLeft: () => pan(40, 0),
    ArrowRight: () => pan(-40, 0),
    ArrowUp: () => pan(0, 40),
    ArrowDown: () => pan(0, -40),
  };

  const ringed = pointed ?? (singled?.inSight && scene.dots.indexOf(singled.dot) < scene.shown && singled);
  const flips = ringed && ringed.x > (canvas.current?.clientWidth ?? 0) / 2;
  return html`
    <div class="map">
      <canvas ref=${canvas} tabindex="0" role="img" class=${pointed ? "pointing" : ""}
        aria-label="Map of ${count(scene.shown, "note")}. Plus and minus zoom, and the arrows pan."
        onPointerDown=${press} onPointerMove=${move} onPointerUp=${release} onPointerLeave=${() => setPointed(null)}
        onWheel=${wheel} onKeyDown=${(/** @type {KeyboardEvent} */ event) => keys[event.key]?.()} />
      ${
        ringed &&
        html`
          <i class="ring" style=${{ left: ringed.x, top: ringed.y }} />
          <div class="tip ${flips ? "flipped" : ""}" style=${{ left: ringed.x, top: Math.max(ringed.y, 36) }}>
            <span class="title" dir="auto">${headline(ringed.dot.note.text)}</span>
            <span class="clip dim">${ringed.dot.note.topic}</span>
          </div>
        `
      }
    </div>
  `;
}
