// The two things that most views need: keys, and an answer that takes a while.

import { useEffect, useLayoutEffect, useState } from "./vendor/hooks.js";

/** Holding a key down moves through a list, but never decides twice. */
const REPEATING = new Set(["j", "k", "ArrowDown", "ArrowUp", " ", "Shift+ "]);

const TYPING_PAUSE_MS = 1000;
let deafUntil = 0;

/** Ignores keys until the typing pauses, as they were meant for something that has just gone. */
export function waitOutTyping() {
  deafUntil = performance.now() + TYPING_PAUSE_MS;
}

/**
 * Binds keys such as `a`, `Shift+d`, `Mod+Enter` and `?` while the component is shown. Plain keys
 * are left alone in a field and behind a sheet.
 * @param {Record<string, (() => unknown) | false | undefined>} bindings
 */
export function useKeys(bindings) {
  useLayoutEffect(() => {
    /** @param {KeyboardEvent} event */
    const press = (event) => {
      if (performance.now() < deafUntil) return waitOutTyping();
      const name = nameOf(event);
      const run = bindings[name];
      if (!run || event.defaultPrevented || event.isComposing || document.querySelector("dialog[open]"))
        return;
      if (takesKey(event) && !name.startsWith("Mod+")) return;
      event.preventDefault();
      if (!event.repeat || REPEATING.has(name)) run();
    };
    window.addEventListener("keydown", press);
    return () => window.removeEventListener("keydown", press);
  });
}

/** @param {KeyboardEvent} event */
function nameOf(event) {
  const isLetter = /^\p{L}$/u.test(event.key);
  // On a layout with no Latin letters, the key's position stands in.
  const latin = /^[a-z]$/i.test(event.key) ? event.key : event.code.replace("Key", "");
  // Shift is part of typing a sign such as `?`.
  const shift = event.shiftKey && (isLetter || event.key === " ") ? "Shift+" : "";
  const key = `${shift}${isLetter ? latin.toLowerCase() : event.key}`;
  return `${event.metaKey || event.ctrlKey ? "Mod+" : ""}${event.altKey ? "Alt+" : ""}${key}`;
}

/** @param {KeyboardEvent} event */
function takesKey({ target, key }) {
  if (!(target instanceof Element)) return false;
  if (key === " " && target.matches("button, input, summary")) return true;
  if (target.matches("[type=range], canvas")) return key.startsWith("Arrow");
  return target.matches("textarea, select, input:not([type=checkbox])");
}

/**
 * The latest answer to `question`, asked again whenever `key` changes. While the next one is on its
 * way the last is kept, with `fresh` false, so that the view does not flicker.
 * @template T
 * @param {() => Promise<T>} question
 * @param {string | number} key
 * @param {number} delay How many milliseconds the key must stand still first.
 * @returns {{ value?: T, error?: string, fresh: boolean }}
 */
export function useAnswer(question, key, delay = 0) {
  const [last, setLast] = useState(/** @type {{ key?: string | number, value?: T, error?: string }} */ ({}));
  useEffect(() => {
    let wanted = true;
    const timer = setTimeout(async () => {
      const answer = await question().then(
        (value) => ({ value }),
        (error) => ({ error: String(error) }),
      );
      if (wanted) setLast({ key, ...answer });
    }, delay);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [key]);
  return { value: last.value, error: last.error, fresh: last.key === key };
}

/**
 * A handler that is given a field's value.
 * @param {(value: string) => void} handler
 * @returns {(event: { currentTarget: HTMLInputElement }) => void}
 */
export const withValue = (handler) => (event) => handler(event.currentTarget.value);
