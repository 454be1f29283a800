// The transport that works wherever the page does: frames both ways over the WebSocket.

import { H264, Receiver, Sender } from "./codec.js";

export class OverSocket {
  name = "WebSocket";
  track = new MediaStreamTrackGenerator({ kind: "video" });
  #writer = this.track.writable.getWriter();
  #delays = [];
  #sender;
  #receiver;

  constructor(camera, socket, onError) {
    socket.say({ type: "socket" });
    this.#sender = new Sender(camera, H264, socket, onError);
    this.#receiver = new Receiver((frame) => {
      this.#delays.push(this.#sender.settle(frame.timestamp));
      this.#writer.write(frame).catch(() => frame.close());
    }, onError);
  }

  take(bytes) {
    const skipped = this.#receiver.take(bytes);
    if (skipped !== undefined) this.#sender.settle(skipped);
  }

  /** Return the frames shown since the last call, and their median round trip. */
  async measure() {
    const delays = this.#delays.splice(0).sort((a, b) => a - b);
    return { frames: delays.length, delayMs: delays[delays.length >> 1] };
  }

  close() {
    this.#sender.close();
    this.#receiver.close();
    this.track.stop();
  }
}
