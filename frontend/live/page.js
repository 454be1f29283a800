// The live page: its controls, its two pictures, and what it says about them.

import { takeSampleRequest } from "../js/sample.js";
import { INSECURE, listCameras, looksVirtual, openCamera, play } from "./cameras.js";
import { checkCamera, verdict } from "./check.js";
import { setUpLink } from "./link.js";
import { Readings } from "./readings.js";
import { openSample } from "./sample-camera.js";
import { Stream } from "./stream.js";

const STATES = {
  off: ["", "Off"],
  sampling: ["", "Making a sample…"],
  connecting: ["", "Connecting…"],
  running: ["success", "Protecting"],
  waiting: ["warning", "Waiting for video…"],
  reconnecting: ["warning", "Reconnecting…"],
  failing: ["error", "Reconnecting…"],
};
const FAILING = "The server is not answering, or its filter keeps failing. Its log has the details. Your output is black meanwhile.";

const part = (name) => document.getElementById(`live-${name}`);
const [toggle, camera, size, rate, reveal] = ["toggle", "camera", "size", "bpm", "reveal"].map(part);
const options = JSON.parse(part("transport").textContent);
const readings = new Readings({
  raw: part("raw-rate"),
  protected: part("protected-rate"),
  noFace: part("no-face"),
  chart: part("chart"),
  reveal,
});

let running = null; // {track, stream}; both are missing while the browser asks for the camera
let bpm = Number(rate.defaultValue);
let checked = null;

function tell(notice, tone, words) {
  Object.assign(notice, { className: `notice ${tone}`, textContent: words, hidden: !words });
}

function showState(state) {
  const [tone, words] = STATES[state];
  const badge = part("state");
  if (badge.dataset.state === state) return;
  badge.dataset.state = state;
  Object.assign(badge, { className: `badge ${tone}`, textContent: words });
  if (state !== "running") part("pace").textContent = "";
  if (["off", "reconnecting", "failing"].includes(state)) readings.show([]);
  tell(part("problem"), "error", state === "failing" ? FAILING : "");
}

function showPace({ transport, fps, delayMs }) {
  part("pace").textContent = `${Math.round(fps)} frames a second · about ${Math.round(delayMs)} ms delay · ${transport}`;
}

async function offerCameras() {
  await listCameras(camera, (device) => !looksVirtual(device));
  await listCameras(part("check-camera"), looksVirtual);
}

function stop(problem = "") {
  running?.stream?.close();
  running?.track?.stop();
  running = null;
  if (checked) tell(part("check-result"), "", ""); // it was about a stream that has ended
  checked = null;
  play(part("raw"), null);
  toggle.textContent = "Start the camera";
  toggle.classList.add("primary");
  showState("off");
  tell(part("problem"), "error", problem);
}

async function start({ isSample = false } = {}) {
  const again = Boolean(running?.stream);
  stop();
  const mine = (running = {});
  toggle.textContent = "Stop";
  toggle.classList.remove("primary");
  if (isSample) showState("sampling");
  try {
    mine.track = await (isSample ? openSample() : openCamera(camera.value, size.value.split("x").map(Number)));
  } catch (error) {
    return mine === running && stop(error.message);
  }
  if (mine !== running) return mine.track.stop();
  mine.track.onended = () => stop("The camera was unplugged or turned off. Choose one, and start again.");
  play(part("raw"), mine.track);
  mine.stream = new Stream(mine.track, { ...options, again }, { bpm, reveal: reveal.checked }, {
    state: showState,
    picture: (track) => play(part("protected"), track),
    pace: showPace,
    readings: (list) => readings.show(list),
    failed: stop,
  });
  await offerCameras();
  if (!isSample) camera.value = mine.track.getSettings().deviceId ?? camera.value;
}

function chooseRate() {
  rate.disabled = part("remove").checked;
  part("remove-hint").hidden = !rate.disabled;
  // The field must never show a rate other than the one in force.
  const typed = rate.valueAsNumber;
  const refused = !(typed >= rate.min && typed <= rate.max);
  if (refused) rate.value = bpm ?? rate.defaultValue;
  rate.setCustomValidity(refused ? `Choose a rate from ${rate.min} to ${rate.max}.` : "");
  rate.reportValidity();
  rate.setCustomValidity("");
  bpm = rate.disabled ? null : rate.valueAsNumber;
  running?.stream?.show(bpm);
}

function showCheck() {
  if (checked) tell(part("check-result"), ...verdict({ ...checked, reveal: reveal.checked }));
}

async function check() {
  const [button, video, result] = ["check", "check-video", "check-result"].map(part);
  [checked, button.disabled, video.hidden] = [null, true, false];
  try {
    const now = () => ({ stream: running?.stream, bpm });
    checked = await checkCamera(part("check-camera").value, video, now, (...said) => tell(result, ...said));
    showCheck();
  } catch (error) {
    tell(result, "error", error.message);
  }
  [button.disabled, video.hidden] = [false, true];
  await offerCameras();
}

setUpLink(part("call"));
if (isSecureContext) {
  toggle.onclick = () => (running ? stop() : start());
  camera.onchange = size.onchange = () => running && start();
  part("mode").onchange = chooseRate;
  part("check").onclick = check;
  part("sample").onclick = () => start({ isSample: true });
  reveal.onchange = () => {
    running?.stream?.reveal(reveal.checked);
    showCheck();
  };
  navigator.mediaDevices.ondevicechange = offerCameras;
  addEventListener("pagehide", () => stop());
  offerCameras();
  chooseRate(); // it can be chosen before this script arrives
  for (const button of [toggle, part("sample"), part("check")]) button.disabled = false;
  if (takeSampleRequest()) part("sample").click();
} else {
  stop(INSECURE);
}
