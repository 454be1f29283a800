// The output page, for OBS: the protected picture, or black. It never asks for a camera.

import { Receiver } from "./codec.js";
import { LiveSocket } from "./socket.js";

const HOLD_MS = 2000; // a frozen face would pass for a working call
const LONGEST_BLINK_MS = 6000;
const RETRY_MS = 1000;

const canvas = document.querySelector("canvas");
const context = canvas.getContext("2d", { alpha: false });
const problem = document.querySelector("p");
let darkUntil = 0;
let hold;

const blank = () => context.fillRect(0, 0, canvas.width, canvas.height);

function draw(frame) {
  if (canvas.width !== frame.displayWidth || canvas.height !== frame.displayHeight) {
    [canvas.width, canvas.height] = [frame.displayWidth, frame.displayHeight];
  }
  if (performance.now() < darkUntil) blank();
  else context.drawImage(frame, 0, 0);
  frame.close();
  clearTimeout(hold);
  hold = setTimeout(blank, HOLD_MS);
}

function watch() {
  const closed = (reason) => {
    socket.close();
    receiver.close();
    blank();
    problem.textContent = reason?.message ?? "";
    if (reason?.type !== "refused") setTimeout(watch, RETRY_MS);
  };
  const receiver = new Receiver((frame) => {
    draw(frame);
    socket.say({ type: "taken" });
  }, () => closed());
  const socket = new LiveSocket("output", { type: "watch", secret: location.hash.slice(1) }, {
    watching: () => (problem.textContent = ""),
    video: (bytes) => receiver.take(bytes),
    blink: ({ on }) => (darkUntil = on ? performance.now() + LONGEST_BLINK_MS : 0),
    closed,
  });
}

addEventListener("hashchange", () => location.reload());
if (isSecureContext) watch();
else problem.textContent = "This page needs HTTPS, or an address at localhost.";
