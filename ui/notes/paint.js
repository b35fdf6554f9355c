// Draws the map on a canvas, and finds the dot under the pointer.

import { COLOURS, distance, hull } from "./plot.js";

/** @import { Note } from "./library.js" */
/** @import { Dot, Groups, Point, Theme } from "./plot.js" */
/** @typedef {{ x: number, y: number, zoom: number }} Camera `x` and `y` are in pixels from the centre. */
/** @typedef {{ dots: Dot[], shown: number, groups: Groups, themes: Theme[], matches: Set<Note> | null, singled?: Dot, camera: Camera }} Scene */

/** @type {Camera} */
export const WHOLE = { x: 0, y: 0, zoom: 1 };

const MOST_ZOOM = 60;
const MARGIN = 34;
const REACH = 10;
const OUTLINE_GAP = 11;
/** Past this many, dots are too small to look round, and squares are several times cheaper. */
const MOST_ROUND = 2500;

/**
 * Zooms about a point, given in pixels from the centre.
 * @param {Camera} camera
 * @param {number} by
 * @param {number} x
 * @param {number} y
 */
export function zoomed(camera, by, x, y) {
  const zoom = Math.min(camera.zoom * by, MOST_ZOOM);
  const ratio = zoom / camera.zoom;
  return zoom <= 1 ? WHOLE : { zoom, x: x + (camera.x - x) * ratio, y: y + (camera.y - y) * ratio };
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Camera} camera
 * @returns {(point: Point) => Point}
 */
function projection({ clientWidth, clientHeight }, { x, y, zoom }) {
  const [across, down] = [(clientWidth - 2 * MARGIN) * zoom, (clientHeight - 2 * MARGIN) * zoom];
  return (point) => ({ x: clientWidth / 2 + x + point.x * across, y: clientHeight / 2 + y + point.y * down });
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Scene} scene
 * @param {number} x
 * @param {number} y
 */
export function nearest(canvas, { dots, shown, camera, matches }, x, y) {
  const project = projection(canvas, camera);
  let [best, least] = [/** @type {Dot | null} */ (null), REACH];
  for (const dot of dots.slice(0, shown)) {
    const away = distance(project(dot), { x, y });
    if (away < least && (!matches || matches.has(dot.note))) [best, least] = [dot, away];
  }
  return best && { dot: best, ...project(best) };
}

/**
 * Where the note lies that was last read, or that is the only match.
 * @param {HTMLCanvasElement} canvas
 * @param {Scene} scene
 */
export function placeOfSingled(canvas, { singled, camera }) {
  if (!singled) return null;
  const { x, y } = projection(canvas, camera)(singled);
  const inSight = Math.min(x, y, canvas.clientWidth - x, canvas.clientHeight - y) > REACH;
  return { dot: singled, x, y, inSight };
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Scene} scene
 */
export function paint(canvas, scene) {
  const pen = canvas.getContext("2d");
  if (!pen) return;
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
    Math.round(side * devicePixelRatio),
  );
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, canvas.clientWidth, canvas.clientHeight);
  const style = getComputedStyle(canvas);
  /** @param {string} name */
  const colour = (name) => style.getPropertyValue(`--${name}`);
  const project = projection(canvas, scene.camera);

  paintDots(pen, scene, project, colour);
  const until = scene.dots[scene.shown - 1]?.time ?? 0;
  const write = labeller(pen, style.fontFamily, colour("page"), scene.singled && project(scene.singled));
  for (const { name, members } of scene.themes) {
    const present = members.filter((dot) => dot.time <= until).map(project);
    if (present.length > 1) write(name, paintOutline(pen, present, colour("text")), colour("text"), 700);
  }
  for (const label of scene.groups.labels) {
    // Above its dot, which it would otherwise hide.
    const { x, y } = project(label);
    if (label.since <= until) write(label.text, { x, y: y - OUTLINE_GAP }, colour("text"), 400);
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Scene} scene
 * @param {(point: Point) => Point} project
 * @param {(name: string) => string} colour
 */
function paintDots(pen, { dots, shown, groups, matches, camera }, project, colour) {
  const { clientWidth, clientHeight } = pen.canvas;
  const radius = Math.min(5, Math.max(0.8, 14 / dots.length ** 0.27) * camera.zoom ** 0.4);
  const faded = COLOURS + 1;
  /** @type {Point[][]} */
  const layers = Array.from({ length: faded + 1 }, () => []);
  // A dot on top of another adds nothing, so the size of the canvas bounds the drawing, not the number of notes.
  const columns = Math.ceil(clientWidth / (2 * radius));
  const taken = new Uint8Array(columns * Math.ceil(clientHeight / (2 * radius)));
  for (const [index, dot] of dots.entries()) {
    if (index === shown) break;
    const at = project(dot);
    if (at.x < 0 || at.y < 0 || at.x >= clientWidth || at.y >= clientHeight) continue;
    const isFaded = matches !== null && !matches.has(dot.note);
    const [cell, rank] = [
      Math.floor(at.y / (2 * radius)) * columns + Math.floor(at.x / (2 * radius)),
      isFaded ? 1 : 2,
    ];
    if (dots.length > MOST_ROUND && (taken[cell] ?? 0) >= rank) continue;
    taken[cell] = rank;
    layers[isFaded ? faded : (groups.colours[index] ?? COLOURS)]?.push(at);
  }
  for (const [layer, points] of [...layers.entries()].reverse()) {
    pen.fillStyle = colour(layer === faded ? "line" : `group-${layer}`);
    const size = matches && layer !== faded && matches.size < MOST_ROUND ? Math.max(radius, 3) : radius;
    for (const { x, y } of points) {
      if (size < 2) {
        pen.fillRect(x - size, y - size, 2 * size, 2 * size);
      } else {
        pen.beginPath();
        pen.arc(x, y, size, 0, 2 * Math.PI);
        pen.fill();
      }
    }
  }
}

/**
 * Rings the points, and returns the place for a label above them.
 * @param {CanvasRenderingContext2D} pen
 * @param {Point[]} points
 * @param {string} colour
 */
function paintOutline(pen, points, colour) {
  const turns = Array.from({ length: 24 }, (_, turn) => (turn * Math.PI) / 12);
  const ring = hull(
    points.flatMap(({ x, y }) =>
      turns.map((turn) => ({ x: x + OUTLINE_GAP * Math.cos(turn), y: y + OUTLINE_GAP * Math.sin(turn) })),
    ),
  );
  pen.beginPath();
  for (const { x, y } of ring) pen.lineTo(x, y);
  pen.closePath();
  Object.assign(pen, { strokeStyle: colour, lineWidth: 1 });
  pen.setLineDash([4, 3]);
  pen.stroke();
  pen.setLineDash([]);
  const top = ring.reduce((highest, point) => (point.y < highest.y ? point : highest));
  return { x: top.x, y: top.y - 9 };
}

/**
 * Returns a function that writes a label, unless it would touch an earlier one.
 * @param {CanvasRenderingContext2D} pen
 * @param {string} family
 * @param {string} halo
 * @param {Point} [clear] No label covers it.
 */
function labeller(pen, family, halo, clear) {
  /** @type {(Point & { half: number })[]} */
  const written = clear ? [{ ...clear, half: REACH }] : [];
  const { clientWidth, clientHeight } = pen.canvas;
  /** @param {string} whole @param {Point} at @param {string} colour @param {number} weight */
  return (whole, at, colour, weight) => {
    if (at.x < 0 || at.y < 0 || at.x > clientWidth || at.y > clientHeight) return;
    const text = whole.length > 28 ? `${whole.slice(0, 27)}…` : whole;
    Object.assign(pen, { font: `${weight} 11px ${family}`, textAlign: "center", textBaseline: "middle" });
    const half = pen.measureText(text).width / 2 + 8;
    const [x, y] = [Math.min(Math.max(at.x, half), clientWidth - half), at.y];
    if (written.some((other) => Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < 22))
      return;
    written.push({ x, y, half });
    Object.assign(pen, { strokeStyle: halo, fillStyle: colour, lineWidth: 3.5, lineJoin: "round" });
    pen.strokeText(text, x, y);
    pen.fillText(text, x, y);
  };
}
