// <video-pair>: one set of controls plays the result, and the original follows it.

import { clock } from "./words.js";

const SEEK_BEYOND_S = 0.3; // a smaller drift is closed by playing faster or slower, with no stutter

class VideoPair extends HTMLElement {
  connectedCallback() {
    for (const video of this.querySelectorAll("video")) explainIfUnplayable(video);
    const before = this.querySelector("[data-side=before]");
    const after = this.querySelector("[data-side=after]");
    if (after ?? before) this.#control(after ?? before);
    if (!before || !after) return;
    const follow = () => keepInStep(before, after);
    for (const name of ["playing", "pause", "waiting", "seeking", "timeupdate"]) {
      after.addEventListener(name, follow);
    }
    before.addEventListener("loadeddata", follow);
  }

  #control(video) {
    const part = (selector) => this.querySelector(selector);
    const [button, position, sound] = ["[data-play]", "[type=range]", "[data-sound]"].map(part);
    for (const target of [button, ...this.querySelectorAll("video")]) {
      target.addEventListener("click", () => (video.paused ? play(video) : video.pause()));
    }
    position.addEventListener("input", () => (video.currentTime = position.valueAsNumber));
    sound.addEventListener("change", () => (video.muted = !sound.checked));
    const show = () => {
      part(".player").hidden = !Number.isFinite(video.duration);
      if (part(".player").hidden) return;
      const where = `${clock(video.currentTime)} / ${clock(video.duration)}`;
      Object.assign(position, { max: video.duration, value: video.currentTime, ariaValueText: where });
      part("[data-time]").textContent = where;
      button.textContent = video.paused ? "Play" : "Pause";
      sound.checked = !video.muted;
    };
    for (const name of ["durationchange", "timeupdate", "play", "pause"]) {
      video.addEventListener(name, show);
    }
    show();
  }
}

// play() is rejected when a pause overtakes it, which is no fault.
const play = (video) => video.play().catch(() => {});

function keepInStep(follower, leader) {
  if (follower.hidden || follower.readyState === HTMLMediaElement.HAVE_NOTHING) return;
  const moving = !leader.paused && leader.readyState > HTMLMediaElement.HAVE_CURRENT_DATA;
  const behindS = leader.currentTime - follower.currentTime;
  if (!moving) follower.pause();
  if (moving ? Math.abs(behindS) > SEEK_BEYOND_S && !follower.seeking : behindS !== 0) {
    follower.currentTime = leader.currentTime;
  } else if (Math.abs(behindS) <= SEEK_BEYOND_S) {
    follower.playbackRate = 1 + 2 * behindS;
  }
  if (moving && follower.paused && !follower.ended) play(follower);
}

function explainIfUnplayable(video) {
  const check = () => {
    // A browser that knows the sound's codec but not the picture's reports no error.
    const soundOnly = video.readyState >= HTMLMediaElement.HAVE_METADATA && !video.videoWidth;
    if (!video.error && !soundOnly) return;
    video.hidden = true;
    video.nextElementSibling.hidden = false;
  };
  video.addEventListener("error", check);
  video.addEventListener("loadedmetadata", check);
  check();
}

customElements.define("video-pair", VideoPair);
