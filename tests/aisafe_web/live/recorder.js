// Put into the live page by tests and benchmarks: notes every frame of each track that it plays.

window.seen = { raw: [], protected: [] };
window.kept = []; // the planes of protected frames, while `keeping`
window.keeping = false;

{
  const [BITS, BIT_PX] = [12, 16]; // as in rig.py

  const lumaAlong = async (frame, y, width) => {
    const rect = { x: frame.visibleRect.x, y: frame.visibleRect.y + y, width, height: 2 };
    const bytes = new Uint8Array(frame.allocationSize({ rect }));
    await frame.copyTo(bytes, { rect });
    return bytes;
  };

  const record = async (track, side) => {
    const reader = new MediaStreamTrackProcessor({ track, maxBufferSize: 4 }).readable.getReader();
    for (;;) {
      const { value: frame } = await reader.read();
      if (!frame) return;
      const at = performance.now();
      const { width, height } = frame.visibleRect;
      const row = await lumaAlong(frame, height - BIT_PX / 2, BITS * BIT_PX);
      let number = 0;
      for (let bit = 0; bit < BITS; bit++) number |= (row[(bit + 0.5) * BIT_PX] > 128) << bit;
      const corner = (await lumaAlong(frame, 8, 16))[8];
      seen[side].push({ number, at, corner, width });
      if (keeping && side === "protected") {
        const planes = new Uint8Array(frame.allocationSize());
        await frame.copyTo(planes);
        kept.push({ number, format: frame.format, planes });
      }
      frame.close();
    }
  };

  const { get, set } = Object.getOwnPropertyDescriptor(HTMLMediaElement.prototype, "srcObject");
  Object.defineProperty(HTMLMediaElement.prototype, "srcObject", {
    get,
    set(stream) {
      set.call(this, stream);
      const side = this.id.replace("live-", "");
      if (stream && side in seen) record(stream.getVideoTracks()[0], side);
    },
  });
}
