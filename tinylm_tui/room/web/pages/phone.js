// The simple page: the question, the game, the caption and the leaderboards.

import { byId, element } from "./dom.js";
import { drawGame } from "./game.js";
import { drawPoll } from "./poll.js";

const drawn = new Map();
let act;
let view;
let isRenaming = false;

/** Only what has changed is drawn again, so that no news takes a button from under a finger. */
function redraw(id, value, draw) {
  const now = JSON.stringify(value);
  if (drawn.get(id) === now) return;
  drawn.set(id, now);
  byId(id).replaceChildren(...[value ? draw(value) : []].flat());
}

function drawCaption({ title, text }) {
  return element("div.panel", element("h2.kicker", title), element("p.words", text));
}

function drawWaiting({ nickname, presenting }) {
  return element(
    "div.waiting",
    element("div.dots", element("i"), element("i"), element("i")),
    element("h1", "You're in!"),
    element("h2", element("bdi", nickname)),
    element("p.dim", presenting ? "Watch the big screen." : "The presenter has not started yet."),
  );
}

function drawBoard({ title, about, columns, rows, open }) {
  const shown = 2; // of the columns, which come most important first
  const drawRow = ({ rank, name, cells, seat }) =>
    element(
      seat === view.number ? "tr.yours" : "tr",
      element("td", element(`b.rank.top${rank}`, rank)),
      element("td", element("bdi", name), seat === view.number && element("small", " (you)")),
      cells.slice(0, shown).map((cell) => element("td", cell)),
    );
  const headings = ["", "", ...columns.slice(0, shown)].map((column) => element("th", column));
  return element(
    "div.panel",
    element("div.heading", element("h2", title), element("p.kicker", open ? "Live" : "Final")),
    rows.length
      ? element("table.board", element("tr", headings), rows.map(drawRow))
      : element("p", "Nobody is on the board yet."),
    element("p.note", about),
  );
}

export function drawPhone(newest) {
  if (view && newest.nickname !== view.nickname) isRenaming = false;
  view = newest;
  const { nickname, presenting, caption, poll, boards } = view;
  const game = view.game?.open ? view.game : null;
  const isNaming = isRenaming || !view.named;

  byId("nickname").textContent = nickname;
  byId("seat-code").textContent = view.code;
  byId("hand").setAttribute("aria-pressed", view.hand_up);
  byId("hand").textContent = view.hand_up ? "Hand is up" : "Raise hand";
  byId("naming").hidden = !isNaming;
  byId("lesson").hidden = isNaming;

  drawPoll(poll, redraw, act);
  redraw("game", game, () => drawGame(game, act));
  const hasOnlyWords = !(poll || game || boards.length);
  byId("lesson").classList.toggle("only-words", hasOnlyWords);
  if (hasOnlyWords && !caption) redraw("caption", { nickname, presenting }, drawWaiting);
  else redraw("caption", game || poll?.ask === caption?.text ? null : caption, drawCaption);
  redraw("boards", boards.length ? [boards, view.number] : null, () => boards.map(drawBoard));
}

export function openPhone(send) {
  act = send;
  byId("hand").onclick = () => act("hand", !view.hand_up);
  byId("me").onclick = () => {
    isRenaming = !isRenaming;
    byId("name").value = view.named ? view.nickname : "";
    drawPhone(view);
    byId("name").focus();
  };
  byId("naming").onsubmit = (event) => {
    event.preventDefault();
    act("rename", byId("name").value);
    isRenaming = false;
    drawPhone(view);
  };
}
