// Opening and listing cameras, with what to do when that fails.

const REMEDIES = {
  NotAllowedError:
    "The camera is blocked. Allow it from the icon in the address bar, and in your system's " +
    "privacy settings, then try again.",
  NotFoundError: "No camera was found. Plug one in, then try again.",
  OverconstrainedError: "That camera is no longer there. Plug it in, or choose another.",
  NotReadableError:
    "The camera could not be started. Close the other apps that use it, such as your call, " +
    "then try again.",
};

export const INSECURE =
  "Browsers share a camera only with HTTPS pages and with localhost. Open this page at " +
  "http://localhost on the server's own machine, or ask whoever runs it to put HTTPS in front.";

/** Return a video track, or throw an Error whose message says what to do. */
export async function openCamera(id, [width, height] = []) {
  const video = { deviceId: id ? { exact: id } : undefined, width, height, frameRate: 30 };
  try {
    return (await navigator.mediaDevices.getUserMedia({ video })).getVideoTracks()[0];
  } catch (error) {
    throw new Error(REMEDIES[error.name] ?? `The camera could not be started: ${error.message}`);
  }
}

export const looksVirtual = ({ label }) => /virtual|\bobs\b|loopback|dummy/i.test(label);

/** Fill a <select>. Cameras have no names until one has been allowed. */
export async function listCameras(select, preferred) {
  const devices = await navigator.mediaDevices.enumerateDevices();
  const cameras = devices.filter(({ kind, deviceId }) => kind === "videoinput" && deviceId);
  if (!cameras.length) return;
  const chosen = cameras.find(({ deviceId }) => deviceId === select.value) ?? cameras.find(preferred);
  select.replaceChildren(...cameras.map(({ label, deviceId }) => new Option(label || "Camera", deviceId)));
  select.value = (chosen ?? cameras[0]).deviceId;
}

/** Show a track, or nothing. `autoplay` would freeze it whenever it is scrolled out of view. */
export function play(video, track) {
  video.srcObject = track && new MediaStream([track]);
  if (track) video.play().catch(() => {}); // it rejects when the next track comes first
}
