// The first choice of transport: the camera as a WebRTC track, and the protected track back.

import { bitsPerSecond } from "./codec.js";

const GATHER_MS = 1000;

export class OverWebRtc {
  name = "WebRTC";
  #connection;
  #video;
  #kbps;
  #before = {};

  constructor(camera, iceServers) {
    this.#connection = new RTCPeerConnection({ iceServers });
    const maxBitrate = bitsPerSecond(camera.getSettings());
    this.#kbps = Math.round(maxBitrate / 1000);
    this.#video = this.#connection.addTransceiver(camera, { sendEncodings: [{ maxBitrate }] });
    this.#video.receiver.jitterBufferTarget = 0;
    this.track = this.#video.receiver.track;
  }

  get isConnected() {
    return this.#connection.connectionState === "connected";
  }

  async offer() {
    const connection = this.#connection;
    await connection.setLocalDescription();
    // With no STUN or TURN, the server learns this browser's address from its first packet.
    if (connection.getConfiguration().iceServers.length) {
      await new Promise((resolve) => {
        connection.onicecandidate = ({ candidate }) => candidate || resolve();
        setTimeout(resolve, GATHER_MS);
      });
    }
    return connection.localDescription.sdp;
  }

  /** Left alone, Chromium starts near 300 kbit/s and shrinks the picture to fit. */
  async accept(answer) {
    const rates = `x-google-start-bitrate=${this.#kbps};x-google-min-bitrate=${this.#kbps >> 1}`;
    const sdp = answer.replace(/^a=fmtp:.*profile-level-id.*$/gm, `$&;${rates}`);
    await this.#connection.setRemoteDescription({ type: "answer", sdp });
    const { sender } = this.#video;
    await sender.setParameters({ ...sender.getParameters(), degradationPreference: "maintain-resolution" });
  }

  /** Return the frames shown since the last call, and the sum of the stages of their round trip. */
  async measure(heldMs) {
    const now = {};
    for (const report of (await this.#connection.getStats()).values()) {
      if (report.type !== "candidate-pair" || report.nominated) now[report.type] = report;
    }
    const before = this.#before;
    this.#before = now;
    const gain = (type, field) => (now[type]?.[field] ?? 0) - (before[type]?.[field] ?? 0);
    const mean = (type, total, count) => gain(type, total) / gain(type, count) || 0;
    const seconds =
      mean("outbound-rtp", "totalEncodeTime", "framesEncoded") +
      2 * mean("outbound-rtp", "totalPacketSendDelay", "packetsSent") + // a frame's last packet
      (now["candidate-pair"]?.currentRoundTripTime ?? 0) +
      mean("inbound-rtp", "totalProcessingDelay", "framesDecoded");
    return { frames: gain("inbound-rtp", "framesDecoded"), delayMs: 1000 * seconds + heldMs };
  }

  close() {
    this.#connection.close();
  }
}
