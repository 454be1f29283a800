// Video over a WebSocket, with WebCodecs. Frames stay in their YUV planes all the way.

// H.264's constrained baseline, up to 1080p. Chromium encodes it quickly, even on a busy machine.
export const H264 = { codec: "avc1.42e028", avc: { format: "annexb" }, maxWidth: Infinity };
// That encoder loses over half of a still face's pulse, so a check sends VP8, which keeps it.
// From 640 pixels wide, VP8 takes several threads, which crawl on a busy machine.
export const VP8 = { codec: "vp8", maxWidth: 624 };

const HEADER_BYTES = 9; // as in aisafe_web/live/wire.py: is it a keyframe, then its stamp
const MAX_UNDER_WAY = 6; // frames; a new one is dropped until an old one is accounted for

/** Enough to carry a pulse to the filter, which can only cancel what it sees. */
export const bitsPerSecond = ({ width, height }) => Math.round(1_500_000 + 4 * width * height);

export const canSendOverSocket = () => "MediaStreamTrackProcessor" in window;

/** Sends a camera's frames as they come. No timer drives it, so a hidden tab keeps sending. */
export class Sender {
  #underWay = new Map(); // when each frame was read from the camera, by its stamp
  #reader;
  #encoder;

  constructor(track, format, socket, onError) {
    this.#reader = new MediaStreamTrackProcessor({ track, maxBufferSize: 1 }).readable.getReader();
    this.#encoder = new VideoEncoder({ output: (chunk) => socket.sendBytes(pack(chunk)), error: onError });
    this.#run(format).catch(onError);
  }

  /** Account for a frame and all before it, and return how long ago it was sent. */
  settle(stamp) {
    const sentAt = this.#underWay.get(stamp);
    if (sentAt === undefined) return null;
    for (const earlier of this.#underWay.keys()) {
      this.#underWay.delete(earlier);
      if (earlier === stamp) break;
    }
    return performance.now() - sentAt;
  }

  close() {
    this.#reader.cancel();
    if (this.#encoder.state !== "closed") this.#encoder.close();
  }

  async #run({ maxWidth, ...codec }) {
    let size = "";
    for (;;) {
      const { value: frame } = await this.#reader.read();
      if (!frame) return;
      if (this.#underWay.size < MAX_UNDER_WAY && this.#encoder.state !== "closed") {
        const scale = Math.min(maxWidth / frame.displayWidth, 1);
        const [width, height] = [frame.displayWidth, frame.displayHeight].map((side) => (side * scale) & ~1);
        const keyFrame = size !== `${width}×${height}`;
        if (keyFrame) {
          size = `${width}×${height}`;
          const rate = { bitrate: bitsPerSecond({ width, height }), framerate: 30, latencyMode: "realtime" };
          this.#encoder.configure({ ...codec, width, height, ...rate });
        }
        this.#underWay.set(frame.timestamp, performance.now());
        this.#encoder.encode(frame, { keyFrame });
      }
      frame.close();
    }
  }
}

/** Decodes what the server sends. `onFrame` must close each frame. */
export class Receiver {
  #decoder;
  #started = false;

  constructor(onFrame, onError) {
    this.#decoder = new VideoDecoder({ output: onFrame, error: onError });
    // Some hardware decoders hold frames back until more arrive.
    this.#decoder.configure({ codec: H264.codec, optimizeForLatency: true, hardwareAcceleration: "prefer-software" });
  }

  /** Take a message. Return its stamp if it could not be shown, for want of a keyframe. */
  take(bytes) {
    const header = new DataView(bytes);
    const [isKey, timestamp] = [header.getUint8(0), Number(header.getBigInt64(1))];
    this.#started ||= isKey;
    if (!this.#started || this.#decoder.state === "closed") return timestamp;
    const data = new Uint8Array(bytes, HEADER_BYTES);
    this.#decoder.decode(new EncodedVideoChunk({ type: isKey ? "key" : "delta", timestamp, data }));
  }

  close() {
    if (this.#decoder.state !== "closed") this.#decoder.close();
  }
}

function pack(chunk) {
  const bytes = new Uint8Array(HEADER_BYTES + chunk.byteLength);
  const header = new DataView(bytes.buffer);
  header.setUint8(0, chunk.type === "key");
  header.setBigInt64(1, BigInt(chunk.timestamp));
  chunk.copyTo(bytes.subarray(HEADER_BYTES));
  return bytes;
}
