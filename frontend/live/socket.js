// A WebSocket to the live filter. It answers the server's ticks, and notices when they stop.

const SILENCE_MS = 20_000; // a server's first stream waits for the engine to load

export class LiveSocket {
  #socket;
  #silence;

  /**
   * `first` is sent on opening. `on` has a handler for each type of note, `video` for bytes, and
   * `closed`, which gets the server's reason if it gave one: {type: "busy" | "refused", message}.
   */
  constructor(name, first, on) {
    const url = new URL(`/ws/live/${name}/`, location.href);
    url.protocol = url.protocol.replace("http", "ws");
    this.#socket = Object.assign(new WebSocket(url), { binaryType: "arraybuffer" });
    const end = (reason) => {
      this.close();
      on.closed(reason);
    };
    const heard = () => {
      clearTimeout(this.#silence);
      this.#silence = setTimeout(() => end(), SILENCE_MS);
    };
    heard();
    this.#socket.onopen = () => this.say(first);
    this.#socket.onclose = () => end();
    this.#socket.onmessage = ({ data }) => {
      if (typeof data !== "string") return on.video(data);
      const note = JSON.parse(data);
      if (["busy", "refused"].includes(note.type)) return end(note);
      if (note.type === "tick") {
        heard();
        this.say(note);
      }
      on[note.type]?.(note);
    };
  }

  say(note) {
    this.sendBytes(JSON.stringify(note));
  }

  sendBytes(bytes) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(bytes);
  }

  close() {
    clearTimeout(this.#silence);
    this.#socket.onclose = this.#socket.onmessage = null;
    this.#socket.close();
  }
}
