// The app itself, in the xterm.js that the textual-serve package ships.

import { byId, element } from "./dom.js";

const ROOMY = { cols: 120, rows: 36 };
const LEAST = { cols: 80, rows: 24 };
const READABLE_PX = 15;
const KEYS = { F1: "\x1bOP", "Ctrl+T": "\x14", "Ctrl+P": "\x10" };
const KEPT_BY_BROWSERS = { t: "\x14", w: "\x17", q: "\x11" }; // with Ctrl; so Alt stands in

export let terminal;
let fitter;

function load(tag) {
  return new Promise((onload, onerror) =>
    document.head.append(Object.assign(tag, { onload, onerror })),
  );
}

/**
 * The script exports nothing. On `load` it builds a private object, which holds the terminal and
 * opens a socket that can neither give a code nor come back. So that object is caught as it sets
 * its WebGL add-on, which is also left out: where WebGL is off, that add-on leaves a blank page.
 */
function takeTerminal() {
  let taken;
  Object.defineProperty(Object.prototype, "webglAddon", {
    configurable: true,
    get: () => ({ activate() {}, dispose() {} }),
    set() {
      taken = Object.assign(this, { connect() {}, fit() {} });
    },
  });
  try {
    window.onload();
  } finally {
    delete Object.prototype.webglAddon;
    window.onload = window.onresize = null;
  }
  taken.socket = { send() {} };
  return taken;
}

/** The largest font that shows the roomy layout, or failing that a readable one that fits. */
function fit() {
  const frame = byId("terminal-frame");
  if (!frame.clientHeight) return;
  let size = Math.ceil(Math.min(frame.clientWidth / ROOMY.cols, frame.clientHeight / ROOMY.rows / 2) / 0.55);
  for (size = Math.max(size, READABLE_PX); size > 4; size--) {
    terminal.options.fontSize = size;
    const { cols, rows } = fitter.proposeDimensions();
    const wanted = size > READABLE_PX ? ROOMY : LEAST;
    if (cols >= wanted.cols && rows >= wanted.rows) break;
  }
  fitter.fit();
}

/** Returns whether xterm.js should have the key. If not, the browser does. */
function sortKey(event, type) {
  const isCommand = event.ctrlKey || event.metaKey;
  // On a Mac, Option changes the letter, so there the key is known by its place.
  const letter = (/^[a-z]$/i.test(event.key) ? event.key : event.code.replace("Key", "")).toLowerCase();
  if (event.altKey && !isCommand && Object.hasOwn(KEPT_BY_BROWSERS, letter)) {
    event.preventDefault();
    if (event.type === "keydown") type(KEPT_BY_BROWSERS[letter]);
    return false;
  }
  const copies = letter === "c" && terminal.hasSelection();
  const isBrowsers = isCommand && !event.altKey && (copies || letter === "v" || letter === "r");
  return !isBrowsers && !["F5", "F11", "F12"].includes(event.key);
}

export async function openTerminal(send) {
  if (document.readyState !== "complete") {
    await new Promise((loaded) => addEventListener("load", () => setTimeout(loaded)));
  }
  await Promise.all([
    load(element("link", { rel: "stylesheet", href: "terminal/xterm.css" })),
    load(element("script", { src: "terminal/textual.js" })),
    document.fonts.load("16px 'Roboto Mono'"),
  ]);
  const holder = element("div.textual-terminal");
  holder.dataset.fontSize = READABLE_PX;
  byId("terminal-frame").replaceChildren(holder);
  ({ terminal, fitAddon: fitter } = takeTerminal());
  terminal.options.theme = { background: "#0f131a", foreground: "#e3e8f0", cursor: "#ffb641" };
  terminal.options.macOptionClickForcesSelection = true;

  // A long paste goes in parts, each under the server's limit and of whole characters.
  const type = (keys) => keys.match(/.{1,2048}/gsu)?.forEach((part) => send("keys", part));
  terminal.onData(type);
  terminal.onResize(({ cols, rows }) => send("resize", cols, rows));
  terminal.attachCustomKeyEventHandler((event) => sortKey(event, type));
  for (const button of document.querySelectorAll("[data-key]")) {
    button.onclick = () => type(KEYS[button.dataset.key]);
  }
  byId("laptop").onclick = () => byId("card-dialog").open || terminal.focus();
  new ResizeObserver(fit).observe(byId("terminal-frame"));
  fit();
}

export function terminalSize() {
  fit();
  return [terminal.cols, terminal.rows];
}
