// The page's only way out: requests to the tray process, and its events.

/** @import { Answers, Request, Signal } from "./types.js" */

/**
 * @type {{
 *   core: { invoke(command: string, args: object): Promise<any> },
 *   event: { listen(name: string, handler: (event: { payload: any }) => void): Promise<unknown> },
 * }}
 */
const tauri = Reflect.get(window, "__TAURI__");

/**
 * Rejects with a sentence for the user.
 * @template {Request} R
 * @param {R} request
 * @returns {Promise<R["call"] extends keyof Answers ? Answers[R["call"]] : null>}
 */
export async function ask(request) {
  return JSON.parse(new TextDecoder().decode(new Uint8Array(await tauri.core.invoke("call", { request }))));
}

/** @param {(signal: Signal) => void} handler */
export function listen(handler) {
  return tauri.event.listen("signal", (event) => handler(event.payload));
}
