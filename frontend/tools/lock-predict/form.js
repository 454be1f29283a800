// Takes one square picture from the webcam, and adds it to the form's images.

import { INSECURE, openCamera, play } from "../../live/cameras.js";
import "../../lock/key-file.js";

const form = document.querySelector("job-form");
const part = (selector) => form.querySelector(`[data-camera] ${selector}`);
const video = part("video");
const [open, take, close] = ["open", "take", "close"].map((name) => part(`[data-${name}]`));

function show(track) {
  video.srcObject?.getTracks().forEach((old) => old.stop());
  play(video, track);
  video.hidden = take.hidden = close.hidden = !track;
  open.hidden = Boolean(track);
  take.disabled = true; // until there is a frame to take
  (track ? close : open).focus();
}

open.addEventListener("click", async () => {
  form.showError("");
  try {
    if (!navigator.mediaDevices) throw new Error(INSECURE);
    show(await openCamera());
  } catch (error) {
    form.showError(error.message);
  }
});
video.addEventListener("loadeddata", () => (take.disabled = false));
take.addEventListener("click", () => {
  const { videoWidth, videoHeight } = video;
  const canvas = document.createElement("canvas");
  const side = (canvas.width = canvas.height = Math.min(videoWidth, videoHeight));
  canvas.getContext("2d").drawImage(video, (side - videoWidth) / 2, (side - videoHeight) / 2);
  canvas.toBlob((blob) => form.field("images").addFiles([new File([blob], "webcam.png")]));
  show(null);
});
close.addEventListener("click", () => show(null));
