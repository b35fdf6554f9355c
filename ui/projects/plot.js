// Loaded tokens and open faults over time: two small step plots, which share a pointer.

import { DAY, day, moment, number } from "../format.js";
import { html } from "../html.js";
import { useState } from "../vendor/hooks.js";

/** @import { TrendPoint } from "../types.js" */

/** The plots are stretched to their boxes, so these are percentages. */
const SIDE = 100;
/** A first day is drawn on this much time, so that minutes do not look like a trend. */
const SHORTEST = 7 * DAY;

/** @param {{ trend: TrendPoint[], tokens: string }} props `tokens` says whose they are. */
export function Trend({ trend, tokens }) {
  const [pointed, setPointed] = useState(/** @type {number | null} */ (null));
  const [first, last] = [trend[0], trend.at(-1)];
  if (!first || !last) return null;
  const end = Date.parse(last.time);
  const start = Math.min(Date.parse(first.time), end - SHORTEST);
  /** @param {TrendPoint} point */
  const xOf = (point) => (SIDE * (Date.parse(point.time) - start)) / (end - start);
  const x = Math.max(pointed ?? SIDE, xOf(first));
  const shown = trend.findLast((point) => xOf(point) <= x) ?? last;
  const when = pointed === null ? "now" : moment(new Date(start + ((end - start) * x) / SIDE).toISOString());
  /** @param {PointerEvent & { currentTarget: Element }} event */
  const point = ({ clientX, currentTarget }) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    setPointed(Math.min(SIDE, (SIDE * (clientX - left)) / width));
  };

  /** @param {"tokens" | "faults"} measure @param {string} name */
  const plot = (measure, name) => {
    const most = Math.max(...trend.map((point) => point[measure]));
    /** @param {TrendPoint} point */
    const yOf = (point) => SIDE - (SIDE * point[measure]) / Math.max(most, 1);
    const line = `M${xOf(first)} ${yOf(first)}${trend.map((point) => `H${xOf(point)}V${yOf(point)}`).join("")}`;
    const told = `${name}: ${number(first[measure])} on ${day(first.time)}, ${number(last[measure])} now, and ${number(most)} at most`;
    return html`
      <figure class=${measure}>
        <figcaption><span class="clip dim">${name}</span><span><b>${number(shown[measure])}</b> <span class="dim">${when}</span></span></figcaption>
        <div class="steps" role="img" aria-label=${told} onPointerMove=${point} onPointerLeave=${() => setPointed(null)}>
          <svg viewBox="0 0 ${SIDE} ${SIDE}" preserveAspectRatio="none" aria-hidden="true">
            <path class="area" d="${line}V${SIDE}H${xOf(first)}Z" />
            <path class="line" d=${line} />
          </svg>
          <i style=${{ left: `${x}%`, top: `${yOf(shown)}%` }} />
        </div>
        <p class="meta"><span>${day(start)}</span><span>${most > 0 && `peak ${number(most)}`}</span></p>
      </figure>
    `;
  };
  return html`
    <div class="trend">
      ${trend.some((point) => point.tokens > 0) && plot("tokens", tokens)}
      ${plot("faults", "Open faults")}
    </div>
  `;
}
