// Templates make DOM nodes, never markup, so a note's text stays text.

import htm from "./vendor/htm.js";
import { h } from "./vendor/preact.js";

export const html = htm.bind(h);

/** @typedef {import("./vendor/preact.js").ComponentChildren} Children */
