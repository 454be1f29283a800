import "../../js/pulse-reading.js";
import "../../js/video-pair.js";

// Each face's choice becomes one "2=65" or "2=remove" for the form that runs the job again.
const settings = JSON.parse(document.getElementById("face-settings-now")?.textContent ?? "[]") || [];
for (const element of document.querySelectorAll("face-setting")) {
  const [mode, rate, sent] = element.querySelectorAll("select, input");
  const prefix = `${element.dataset.face}=`;
  const now = settings.find((setting) => setting.startsWith(prefix))?.slice(prefix.length);
  if (Number(now)) [mode.value, rate.value] = ["set", now];
  else if (now) mode.value = "remove";

  const update = () => {
    rate.hidden = rate.disabled = mode.value !== "set";
    sent.value = mode.value && prefix + (rate.hidden ? mode.value : rate.value);
  };
  element.addEventListener("input", update);
  update();
}
