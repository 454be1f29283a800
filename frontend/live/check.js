// "Check my call": is this camera showing the protected picture, and what rate is in it?
//
// A rate alone cannot tell, since a real heart may beat at the set rate. So the output pages go
// dark twice, for random spells, and the camera must follow.

import { pause } from "../js/api.js";
import { openCamera, play } from "./cameras.js";
import { Sender, VP8, canSendOverSocket } from "./codec.js";
import { inWords } from "./readings.js";
import { LiveSocket } from "./socket.js";

const FOLLOW_MS = 5000; // for a change to pass through OBS, on a slow machine
const DARK_LEVEL = 20; // of 255: black, even where an app mistakes video levels for full ones
const READ_S = 12; // the reader's whole window
const EARLY_S = 8; // the set rate needs no longer, once it is found
const NEAR_BPM = 5;
const NOT_OURS =
  "Not protected: that camera did not go dark when the output page did, so it shows something " +
  "else. Choose OBS's virtual camera, with only AISafe's browser source in the scene.";

/** Each of 16×9 parts must be dark, so that a real camera in a corner of the scene counts. */
function isDark(video) {
  const context = new OffscreenCanvas(16, 9).getContext("2d", { willReadFrequently: true });
  context.imageSmoothingQuality = "medium";
  context.drawImage(video, 0, 0, 16, 9);
  const { data } = context.getImageData(0, 0, 16, 9);
  return data.every((level, index) => index % 4 === 3 || level <= DARK_LEVEL);
}

async function becomes(video, dark) {
  for (const end = performance.now() + FOLLOW_MS; performance.now() < end; await pause(60)) {
    if (video.readyState >= video.HAVE_CURRENT_DATA && isDark(video) === dark) return true;
  }
  return false;
}

async function followsOutput(video, stream) {
  for (const dark of [true, false, true, false]) {
    await pause(200 + 400 * Math.random());
    if (isDark(video) === dark) return false; // it changed unasked
    stream.blink(dark);
    if (!(await becomes(video, dark))) return false;
  }
  return true;
}

const isNear = (reading, bpm) => bpm !== null && reading.bpm !== null && Math.abs(reading.bpm - bpm) <= NEAR_BPM;

function readRate(track, bpm) {
  let sender, socket;
  return new Promise((resolve, reject) => {
    track.onended = () => reject(new Error("That camera stopped during the check."));
    socket = new LiveSocket("check", { type: "start" }, {
      ready: () => (sender = new Sender(track, VP8, socket, reject)),
      taken: (note) => sender.settle(note.stamp_us),
      reading: ({ time_s, camera }) => time_s >= (isNear(camera, bpm) ? EARLY_S : READ_S) && resolve(camera),
      closed: (reason) => reject(new Error(reason?.message ?? "The check was cut off. Try again.")),
    });
  }).finally(() => {
    sender?.close();
    socket.close();
  });
}

/** Return [tone, words]. A camera that is not ours may show the true rate, which stays hidden. */
export function verdict({ follows, reading, bpm, reveal }) {
  const read = `A reader finds: ${inWords(reading, follows || reveal)}.`;
  if (follows === null) {
    return ["warning", `No stream is running here, so this check cannot tell whether that camera is protected. ${read}`];
  }
  if (!follows) return ["error", `${NOT_OURS} ${read}`];
  const ours = "That camera shows the protected picture";
  if (reading.state === "no_face") return ["warning", `${ours}, but no face was found in it.`];
  if (bpm === null) return ["success", `${ours}. ${read} With the pulse removed, any rate is a decoy.`];
  if (isNear(reading, bpm)) return ["success", `${ours}. ${read}`];
  const other = `A reader finds: ${inWords(reading, reveal)}.`;
  return ["warning", `${ours}, but not the rate that you set. ${other} Keep still, in more light, and check again.`];
}

/** `now()` gives the page's {stream, bpm}; `say` takes a tone and words. */
export async function checkCamera(id, video, now, say) {
  if (!canSendOverSocket()) throw new Error("The check needs Chrome or Edge.");
  const track = await openCamera(id);
  const { stream } = now();
  try {
    play(video, track);
    say("", "Checking. Your output goes dark twice.");
    if (!(await becomes(video, false))) {
      throw new Error("That camera shows only black. Start your camera here, and the virtual camera in OBS.");
    }
    const follows = stream ? await followsOutput(video, stream).finally(() => stream.blink(false)) : null;
    const { bpm } = now();
    if (follows === false) say("error", `${NOT_OURS} Reading its rate…`);
    else say("", `Reading the rate. Keep still for ${READ_S} seconds.`);
    return { follows, bpm, reading: await readRate(track, follows ? bpm : null) };
  } finally {
    track.stop();
    play(video, null);
  }
}
