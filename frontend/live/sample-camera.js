// A stand-in for the camera: the pulse guard's generated video, round and round.

import { preview, request } from "../js/api.js";
import { discard } from "../js/tus.js";

let made = null;

async function makeVideo() {
  const { upload } = await preview("/api/samples/", new URLSearchParams({ tool: "pulse-edit" }));
  const content = await (await request("GET", `/api/uploads/${upload}`)).blob();
  discard(upload);
  return URL.createObjectURL(new Blob([content], { type: "video/mp4" }));
}

/** Return a video track, as `openCamera` does. */
export async function openSample() {
  made ??= await makeVideo();
  const video = Object.assign(document.createElement("video"), { src: made, loop: true, muted: true, playsInline: true });
  await video.play();
  const canvas = Object.assign(document.createElement("canvas"), { width: video.videoWidth, height: video.videoHeight });
  const context = canvas.getContext("2d");
  const [track] = canvas.captureStream().getVideoTracks();
  const draw = () => {
    if (track.readyState === "ended") return video.pause();
    context.drawImage(video, 0, 0);
    video.requestVideoFrameCallback(draw);
  };
  draw();
  return track;
}
