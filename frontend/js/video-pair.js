// <video-pair>: the original follows the result's player, so that one set of controls runs both.

const SEEK_BEYOND_S = 0.3; // a smaller drift is closed by playing faster or slower, with no stutter

class VideoPair extends HTMLElement {
  connectedCallback() {
    for (const video of this.querySelectorAll("video")) explainIfUnplayable(video);
    const before = this.querySelector("[data-side=before]");
    const after = this.querySelector("[data-side=after]");
    if (!before || !after) return;
    const follow = () => keepInStep(before, after);
    for (const name of ["playing", "pause", "waiting", "seeking", "timeupdate", "ratechange"]) {
      after.addEventListener(name, follow);
    }
    before.addEventListener("loadeddata", follow);
    before.addEventListener("click", () => (after.paused ? after.play() : after.pause()));
  }
}

function keepInStep(follower, leader) {
  if (follower.hidden || follower.readyState === HTMLMediaElement.HAVE_NOTHING) return;
  const moving = !leader.paused && leader.readyState > HTMLMediaElement.HAVE_CURRENT_DATA;
  const behindS = leader.currentTime - follower.currentTime;
  if (!moving) follower.pause();
  if (moving ? Math.abs(behindS) > SEEK_BEYOND_S && !follower.seeking : behindS !== 0) {
    follower.currentTime = leader.currentTime;
  } else if (Math.abs(behindS) <= SEEK_BEYOND_S) {
    follower.playbackRate = leader.playbackRate * (1 + 2 * behindS);
  }
  // play() is rejected when a pause overtakes it, which is no fault.
  if (moving && follower.paused && !follower.ended) follower.play().catch(() => {});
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
