// What a guest takes home. The seat's code goes in the body of each request, never in a URL.

import { element } from "./dom.js";

async function post(path, body) {
  const response = await fetch(path, { method: "POST", body: JSON.stringify(body) }).catch(() => {
    throw new Error("The room cannot be reached. It may have closed.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

function save(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** The text is wrapped for a terminal, with a deeper indent where a line goes on. */
function drawLines(text) {
  const lines = text.replace(/\n {4}/g, " ").split("\n").filter(Boolean);
  const kindOf = (line) => (line.startsWith("  $") ? "code" : line.startsWith(" ") ? "p" : "h2.kicker");
  return lines.map((line, place) => element(place < 2 ? "p.dim" : kindOf(line), line.trim()));
}

/** The card's text is already here, so it can be saved even after the room has closed. */
export function drawCard(holder, { text, runs }, code) {
  const trouble = element("p.warning", { role: "alert" });
  const saveCard = () => save(new Blob([text], { type: "text/plain;charset=utf-8" }), "tinylm-card.txt");

  async function saveRun(button, run) {
    button.disabled = true;
    trouble.textContent = "";
    try {
      save(await (await post("checkpoint", { code, run: run.id })).blob(), run.file);
    } catch (error) {
      trouble.textContent = error.message;
    }
    button.disabled = false;
  }

  const buttons = runs.map((run) =>
    element("button", { onclick: (event) => saveRun(event.currentTarget, run) }, `Download ${run.file}`),
  );
  holder.replaceChildren(
    element("div.card", { tabIndex: 0 }, drawLines(text)),
    element("div.downloads", element("button.primary", { onclick: saveCard }, "Download the card"), buttons),
    trouble,
  );
}
