// Whatever comes from the room becomes a text node, and never markup.

export const byId = (id) => document.getElementById(id);

/** element("p.dim", "text"), or element("button", { onclick }, "text"). */
export function element(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes.filter(Boolean));
  if (children[0]?.constructor === Object) Object.assign(made, children.shift());
  made.append(...children.flat().filter((child) => child != null && child !== false));
  return made;
}

let toastTimer;

export function toast(sentence) {
  Object.assign(byId("toast"), { textContent: sentence, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").hidden = true), 5000);
}
