// Beat the model: guess each letter of a hidden item, in fewer tries than the model needs.

import { element } from "./dom.js";

const MOST_KEYS = 70; // a list in Chinese has thousands of letters

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

function drawBox(act) {
  const box = element("input", { required: true, maxLength: 8, ariaLabel: "Your guess" });
  function onsubmit(event) {
    event.preventDefault();
    act("guess", box.value);
  }
  return element("form.stack", { onsubmit }, box, element("button.primary", "Guess this letter"));
}

function drawKeypad({ alphabet: [end, ...letters], missed }, act) {
  const drawKey = (kind, letter, label) => {
    const onclick = () => act("guess", letter);
    return element(kind, { disabled: missed.includes(letter), onclick }, label);
  };
  const isTyped = letters.length > MOST_KEYS;
  const keys = (isTyped ? missed.filter((letter) => letter !== end) : letters).map((letter) =>
    drawKey("button", letter, letter),
  );
  return [
    ...(isTyped ? [drawBox(act)] : []),
    element("div.keypad", keys, drawKey("button.end", end, "It ends")),
    element("button.quiet", { onclick: () => act("give up") }, `Give up on this letter, for ${letters.length + 1} guesses`),
  ];
}

function drawResult({ noun, finished }, yours, its, act) {
  const heading = yours < its ? "You beat the model!" : yours > its ? "The model wins this one" : "A draw";
  return [
    element(yours < its ? "div.verdict.right" : "div.verdict", element("h2", heading)),
    finished
      ? element("p.note", `That was the last ${noun}.`)
      : element("button.primary", { onclick: () => act("next item") }, `Next ${noun}`),
  ];
}

export function drawGame(game, act) {
  const { item, items, noun, rival, found, missed, over } = game;
  const [yours, its] = [sum(game.yours) + missed.length, sum(game.its)];
  const letters = over ? found.slice(0, -1) : found; // the last is the end
  return [
    element("div.heading", element("h1", "Beat the model"), element("p.kicker", `${noun} ${item} of ${items}`)),
    element(
      "div.score",
      element("p", element("b", yours), "your guesses"),
      element("p", element("b", its), `by ${rival}`),
    ),
    element(
      "div.tiles",
      letters.map((letter) => element("b", letter)),
      !over && element("b.next", "?"),
    ),
    ...(over ? drawResult(game, yours, its, act) : drawKeypad(game, act)),
  ];
}
