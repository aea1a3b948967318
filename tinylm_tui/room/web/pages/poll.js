// A Predict question: the answer, then the room's tally, then the truth.

import { byId, element } from "./dom.js";

const MOST_BARS = 12;

function drawQuestion({ ask }) {
  if (!ask) return []; // the presenter came straight to the answer
  return element(ask.length > 70 ? "div.ask.long" : "div.ask", element("p.kicker", "Predict"), element("h1", ask));
}

function drawChoices({ key, choices, yours }, act) {
  const drawChoice = (choice, place) => {
    const onclick = () => act("vote", key, choice);
    const button = element(`button.choice.hue${place}`, { onclick }, element("i.shape"), choice);
    button.setAttribute("aria-pressed", choice === yours);
    return button;
  };
  return element(yours === null ? "div.choices" : "div.choices.chosen", choices.map(drawChoice));
}

function drawBox({ key, kind, yours }, act) {
  const isNumber = kind === "number";
  const box = element("input", {
    required: true,
    maxLength: 16,
    value: yours ?? "",
    placeholder: isNumber ? "a number" : "a few letters",
    ariaLabel: "Your answer",
    inputMode: isNumber ? "decimal" : "text",
    enterKeyHint: "send",
    autocomplete: "off",
    autocapitalize: "none",
    spellcheck: false,
  });
  // Where decimals are written with a comma, a phone's number pad has no point.
  const hasDecimalComma = isNumber && (1.5).toLocaleString().includes(",");
  function onsubmit(event) {
    event.preventDefault();
    const isTyped = box.value !== yours;
    act("vote", key, hasDecimalComma && isTyped ? box.value.replace(",", ".") : box.value);
    box.blur();
  }
  if (yours === null) return element("form.stack", { onsubmit }, box, element("button.primary", "Send"));
  const receipt = element("p.note", "✓ Your answer is in.");
  return element("form.stack", { onsubmit }, box, receipt, element("button", "Change it"));
}

function drawVerdict({ yours, truth, right }) {
  const heading =
    right === null ? "The answers are in" : right ? "✓ You were right!" : "✗ Not this time";
  return element(
    right ? "div.verdict.right" : "div.verdict",
    element("h2", heading),
    truth && element("p", "The truth: ", element("b", truth)),
    yours !== null && !right && element("p", "You said: ", element("b", yours)),
  );
}

function drawTally({ kind, tally, yours, truth, answered }) {
  const most = Math.max(1, ...tally.map(([, count]) => count));
  const commonest = new Set([...tally].sort((a, b) => b[1] - a[1]).slice(0, MOST_BARS));
  const drawBar = ([answer, count], place) => {
    const hue = kind === "choice" ? `hue${place}` : "";
    const bar = element(`i.${hue}`);
    bar.style.width = `${(100 * count) / most}%`;
    const label = element(
      "span",
      hue !== "" && element(`b.shape.${hue}`),
      element("bdi", answer),
      answer === truth && "✓",
      answer === yours && element("em", "you"),
    );
    return [label, element("b", count), bar];
  };
  if (!tally.length) return answered ? element("p.note", `Answers so far: ${answered}`) : [];
  const bars = tally.filter((row) => commonest.has(row)).flatMap(drawBar);
  return element("div.panel", element("h2.kicker", "What the room said"), element("div.tally", bars));
}

/** In three parts, so that other people's votes never disturb an answer that is being typed. */
export function drawPoll(poll, redraw, act) {
  const wasHidden = byId("poll").hidden;
  byId("poll").hidden = !poll;
  const { key, ask, kind, choices, open, yours, truth, right } = poll ?? {};
  const drawAnswer = !open ? drawVerdict : kind === "choice" ? drawChoices : drawBox;
  redraw("question", poll && { ask }, drawQuestion);
  redraw("answer", poll && { key, kind, choices, open, yours, truth, right }, (p) => drawAnswer(p, act));
  redraw("tally", poll, drawTally);
  if (poll && wasHidden) scrollTo(0, 0);
}
