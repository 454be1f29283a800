// One camera's stream: it chooses the transport, and starts again when the server fails.
//
// The only picture that it hands out is one decoded from the server's answer.

import { canSendOverSocket } from "./codec.js";
import { OverSocket } from "./over-socket.js";
import { OverWebRtc } from "./over-webrtc.js";
import { LiveSocket } from "./socket.js";

const WEBRTC_PATIENCE_MS = 3000;
const STALLED_TICKS = { WebRTC: 4, WebSocket: 12 }; // a tick is a second
const RETRY_MS = [300, 1000, 2000, 4000];
const BUSY_RETRIES = 6; // after a break, the server may hold our own old seat for 10 s
const NO_TRANSPORT =
  "WebRTC could not reach the server, and this browser cannot send video over a WebSocket. " +
  "Use Chrome or Edge, or ask whoever runs the server to let UDP through.";

export class Stream {
  #camera;
  #options;
  #on;
  #settings;
  #socket;
  #transport;
  #timer;
  #failures = 0;
  #hasRun;
  #stalled = 0;
  #heldMs = 0;
  #measuredAt = 0;

  /** `on` has state(name), picture(track or null), pace(figures), readings(list), failed(message). */
  constructor(camera, options, settings, on) {
    [this.#camera, this.#options, this.#settings, this.#on] = [camera, options, { ...settings }, on];
    this.#hasRun = options.again;
    on.state("connecting");
    this.#connect();
  }

  show(bpm) {
    this.#settings.bpm = bpm;
    if (this.#transport) this.#socket.say({ type: "show", bpm });
  }

  reveal(on) {
    this.#settings.reveal = on;
    this.#socket.say({ type: "reveal", on });
  }

  blink(on) {
    this.#socket.say({ type: "blink", on });
  }

  close() {
    this.#socket.close();
    this.#use(null);
  }

  #connect() {
    this.#socket = new LiveSocket("camera", { type: "start", bpm: this.#settings.bpm }, {
      ready: () => this.#begin(),
      answer: ({ sdp }) => this.#accept(sdp),
      video: (bytes) => this.#transport.take(bytes),
      pace: (note) => (this.#heldMs = note.held_ms),
      readings: (note) => this.#on.readings(note.readings),
      tick: () => this.#measure(),
      closed: (reason) => this.#retry(reason),
    });
  }

  async #begin() {
    this.#hasRun = true;
    this.#socket.say({ type: "show", bpm: this.#settings.bpm });
    this.reveal(this.#settings.reveal);
    if (!this.#options.webrtc || !window.RTCPeerConnection) return this.#fallBack();
    await this.#overWebRtc(async () => {
      const webrtc = new OverWebRtc(this.#camera, this.#options.iceServers);
      this.#use(webrtc);
      this.#timer = setTimeout(() => webrtc.isConnected || this.#fallBack(), WEBRTC_PATIENCE_MS);
      const sdp = await webrtc.offer();
      if (webrtc === this.#transport) this.#socket.say({ type: "offer", sdp });
    });
  }

  #accept(sdp) {
    if (!(this.#transport instanceof OverWebRtc)) return;
    if (sdp) this.#overWebRtc(() => this.#transport.accept(sdp));
    else this.#fallBack();
  }

  /** A step may also fail because the stream has moved on, and then there is nothing to do. */
  async #overWebRtc(step) {
    const attempt = step();
    const transport = this.#transport;
    await attempt.catch(() => transport === this.#transport && this.#fallBack());
  }

  #fallBack() {
    if (!canSendOverSocket()) return this.#retry({ type: "refused", message: NO_TRANSPORT });
    this.#use(null);
    const transport = new OverSocket(this.#camera, this.#socket, (error) => {
      const message = `This browser could not encode or decode H.264: ${error.message}`;
      const reason = error.name === "NotSupportedError" ? { type: "refused", message } : undefined;
      if (transport === this.#transport) this.#retry(reason);
    });
    this.#use(transport);
  }

  #use(transport) {
    clearTimeout(this.#timer);
    this.#transport?.close();
    [this.#transport, this.#stalled, this.#measuredAt] = [transport, 0, performance.now()];
    this.#on.picture(transport?.track ?? null);
  }

  async #measure() {
    const transport = this.#transport;
    // Ticks come in a bunch after a pause, and say nothing of the video then.
    if (!transport || performance.now() - this.#measuredAt < 500) return;
    const seconds = (performance.now() - this.#measuredAt) / 1000;
    this.#measuredAt = performance.now();
    const { frames, delayMs } = await transport.measure(this.#heldMs);
    if (transport !== this.#transport) return;
    if (frames) {
      this.#stalled = this.#failures = 0;
      this.#on.state("running");
      this.#on.pace({ transport: transport.name, fps: frames / seconds, delayMs });
    } else if (++this.#stalled < STALLED_TICKS[transport.name]) {
      this.#on.state("waiting");
    } else if (transport instanceof OverWebRtc && canSendOverSocket()) {
      this.#fallBack();
    } else {
      this.#retry();
    }
  }

  #retry(reason) {
    this.close();
    const mayPass = reason?.type === "busy" && this.#hasRun && this.#failures < BUSY_RETRIES;
    if (reason && !mayPass) return this.#on.failed(reason.message);
    this.#on.state(this.#failures < RETRY_MS.length ? "reconnecting" : "failing");
    const pause = RETRY_MS[Math.min(this.#failures++, RETRY_MS.length - 1)];
    this.#timer = setTimeout(() => this.#connect(), pause);
  }
}
