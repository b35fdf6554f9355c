// The sidebar's list. Rows have one height, so only those in sight are drawn, however many there are.

import { plain } from "../format.js";
import { useKeys } from "../hooks.js";
import { html } from "../html.js";
import { useLayoutEffect, useRef, useState } from "../vendor/hooks.js";

/** @import { Children } from "../html.js" */

const SPARE_ROWS = 6;

/**
 * @template {{ id: string }} T
 * @param {{ label: string, items: T[], selected: string, rowHeight: number, row: (item: T) => Children,
 *   onSelect: (id: string) => void, onPastEnd?: () => void, children?: Children }} props
 */
export function List({ label, items, selected, rowHeight, row, onSelect, onPastEnd, children }) {
  const scroller = useRef(/** @type {HTMLElement | null} */ (null));
  const [top, setTop] = useState(0);
  const index = selected ? items.findIndex((item) => item.id === selected) : -1;

  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box) return;
    const y = Math.max(index, 0) * rowHeight;
    // The next row is kept in sight too, so that a message lies over that one.
    box.scrollTop = Math.min(y, Math.max(box.scrollTop, y + 2 * rowHeight - box.clientHeight));
    setTop(box.scrollTop);
  }, [index, index < 0 && items[0]?.id]);

  /** @param {number} by */
  const step = (by) => () => {
    const item = items[index < 0 ? 0 : index + by];
    if (item) onSelect(item.id);
    else if (by > 0) onPastEnd?.();
  };
  useKeys({ j: step(1), ArrowDown: step(1), k: step(-1), ArrowUp: step(-1) });

  const first = Math.max(0, Math.floor(top / rowHeight) - SPARE_ROWS);
  const drawn = items.slice(first, first + Math.ceil(screen.height / rowHeight) + 2 * SPARE_ROWS);
  const active = index >= first && index < first + drawn.length ? `row-${index}` : undefined;
  return html`
    <div class="scroll" ref=${scroller} onScroll=${() => setTop(scroller.current?.scrollTop ?? 0)}>
      ${
        items.length > 0 &&
        html`
          <ul class="list" role="listbox" tabindex="0" aria-label=${label} aria-activedescendant=${active}
            style=${{ height: items.length * rowHeight, paddingTop: first * rowHeight }}>
            ${drawn.map(
              (item, at) => html`
                <li key=${item.id} id="row-${first + at}" role="option" aria-selected=${item.id === selected}
                  aria-setsize=${items.length} aria-posinset=${first + at + 1} style=${{ height: rowHeight }}
                  onClick=${() => onSelect(item.id)}>${row(item)}</li>
              `,
            )}
          </ul>
        `
      }
      ${children}
    </div>
  `;
}

/** The height of a row whose title may take two lines. */
export const TALL_ROW = 68;

/**
 * @param {string} title
 * @param {string} detail
 * @param {string} when
 */
export function rowOf(title, detail, when) {
  return html`
    <span class="title" dir="auto">${plain(title)}</span>
    <span class="meta"><span class="clip">${detail}</span><span>${when}</span></span>
  `;
}
