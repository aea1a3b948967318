// The websocket to a seat. It finds its way back until the room says that the visit is over.

const PING_MS = 5000;
const LONGEST_WAIT_MS = 4000;

export class Link {
  #socket = null;
  #timer;
  #failures = 0;

  /** `greeting()` gives the first message. `on` has a function for each kind that comes back. */
  constructor(greeting, on) {
    this.greeting = greeting;
    this.on = on;
    this.#connect();
  }

  /** Returns whether it went. Nothing is kept for later, when it could mean something else. */
  send(...message) {
    const isOpen = this.#socket?.readyState === WebSocket.OPEN;
    if (isOpen) this.#socket.send(JSON.stringify(message));
    return isOpen;
  }

  close() {
    clearTimeout(this.#timer);
    if (!this.#socket) return;
    this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = null;
  }

  #connect() {
    const socket = (this.#socket = new WebSocket(`${location.origin.replace("http", "ws")}/socket`));
    socket.binaryType = "arraybuffer";
    socket.onopen = () => this.send("join", ...this.greeting());
    socket.onclose = () => this.#dropped();
    socket.onmessage = ({ data }) => {
      this.#failures = 0;
      this.#watch();
      if (typeof data !== "string") return this.on.screen(new Uint8Array(data));
      const [kind, ...values] = JSON.parse(data);
      if (kind === "refused" || kind === "ended") this.close();
      this.on[kind]?.(...values);
    };
    // A code may wait in line behind wrong guesses.
    this.#timer = setTimeout(() => this.#dropped(), 12 * PING_MS);
    setTimeout(() => socket.readyState === WebSocket.CONNECTING && socket.close(), 2 * PING_MS);
  }

  /** A link that dies quietly, as when Wi-Fi goes, gives the browser no event for minutes. */
  #watch() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.send("ping");
      this.#timer = setTimeout(() => this.#dropped(), PING_MS);
    }, PING_MS);
  }

  #dropped() {
    this.close();
    // At random, so that a whole room does not come back in the same instant.
    const wait = Math.min(LONGEST_WAIT_MS, 250 * 2 ** this.#failures++) * (0.5 + Math.random() / 2);
    this.#timer = setTimeout(() => this.#connect(), wait);
    this.on.dropped();
  }
}
