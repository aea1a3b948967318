// From the door to a seat, and out again.

import { drawCard } from "./card.js";
import { byId, toast } from "./dom.js";
import { Link } from "./link.js";
import { drawPhone, openPhone } from "./phone.js";
import { openTerminal, terminal, terminalSize } from "./terminal.js";

const isSmall = Math.min(screen.width, screen.height) < 600 || innerWidth < 600;

/**
 * A laptop may be shared, so only its tab remembers the seat. A phone is one person's, and opens
 * a new tab each time that it scans the QR code. A browser may also forbid all storage.
 */
function memory() {
  try {
    return (isSmall ? localStorage : sessionStorage) ?? {};
  } catch {
    return {};
  }
}

const kept = memory();
let page = kept.page ?? (isSmall ? "phone" : "laptop");
let link;
let terminalOpened;

function send(...message) {
  return link?.send(...message);
}

function show(shown) {
  for (const main of document.querySelectorAll("main")) main.hidden = main.id !== shown;
  byId("reconnecting").hidden = true;
  byId("card-dialog").close();
}

function askForCode(why = "") {
  link?.close();
  show("door");
  byId("refusal").textContent = why;
  byId("join").inert = false;
  byId("code").select();
  byId("code").focus();
}

/** With the first of these codes that the room accepts. */
async function join(code, ...others) {
  link?.close();
  byId("join").inert = true;
  if (page === "laptop") {
    byId("laptop").hidden = false; // so that it can be measured
    try {
      await (terminalOpened ??= openTerminal(send));
    } catch {
      terminalOpened = null;
      return askForCode("The terminal could not be loaded. Try again.");
    }
  }
  let isSeated = false;
  link = new Link(() => [code, page === "laptop" ? terminalSize() : null], {
    seated(seatCode) {
      code = kept.code = seatCode;
      isSeated = true;
      byId("code").value = "";
      show(page);
      if (page !== "laptop") return;
      terminal.reset();
      terminal.focus();
      send("resize", ...terminalSize());
    },
    refused(why, isWrongCode) {
      const wasKept = code === kept.code;
      if (wasKept && isWrongCode) delete kept.code;
      if (isWrongCode && others.length) return join(...others);
      if (!isWrongCode) byId("code").value = code; // for another try, when there is room
      askForCode(wasKept && isWrongCode ? "Your seat is no longer here. Join with the room's code." : why);
    },
    dropped() {
      if (!isSeated && code !== kept.code) askForCode("The room cannot be reached. Try again.");
      else byId("reconnecting").hidden = false;
    },
    ended(why, card, canReturn) {
      show("goodbye");
      byId("ending").textContent = why;
      byId("last-card").replaceChildren();
      if (card) drawCard(byId("last-card"), card, code);
      if (!canReturn) delete kept.code;
      byId("return").textContent = canReturn ? "Back to your seat" : "Join again";
    },
    card(card) {
      drawCard(byId("card"), card, code);
      byId("card-dialog").showModal();
    },
    screen: (bytes) => terminal.write(bytes),
    view: drawPhone,
    trouble: toast,
  });
}

/** A fragment is never sent to a server. It is taken out of the address bar at once. */
function arrive() {
  const given = new URLSearchParams(location.hash.slice(1)).get("code");
  history.replaceState(null, "", location.pathname);
  const codes = [kept.code, given].filter(Boolean);
  if (codes.length) join(...codes);
  else askForCode();
}

function act(...message) {
  if (!send(...message)) toast("That was not sent, as the link is down. Try again in a moment.");
}

const actions = {
  card: () => act("card"),
  leave: () => act("leave"),
  switch() {
    page = kept.page = page === "phone" ? "laptop" : "phone";
    join(kept.code);
  },
};

for (const button of document.querySelectorAll("[data-do]")) button.onclick = actions[button.dataset.do];
byId("join").onsubmit = (event) => {
  event.preventDefault();
  join(byId("code").value);
};
byId("return").onclick = window.onhashchange = arrive;
byId("card-dialog").onclose = () => terminal?.focus();
openPhone(act);
arrive();
