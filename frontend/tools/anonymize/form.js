// The purpose suggests a strength, and the faces at the video's start can be left alone.

const form = document.querySelector("job-form");
const { for: purpose, strength } = form.querySelector("form").elements;
const group = form.querySelector("[data-faces]");
const [status, list, sent] = group.querySelectorAll("[role=status], .portraits, [data-sent]");
const leftAlone = new Set(JSON.parse(document.getElementById("left-alone").textContent).map(Number));
let latest = 0;

function suggestStrength() {
  strength.value = purpose.value === "research" ? "strong" : "total";
}

function sendChoice() {
  const hidden = (value) => Object.assign(document.createElement("input"), { type: "hidden", name: "leave", value });
  sent.replaceChildren(...[...leftAlone].map(hidden));
}

function faceChoice({ face, portrait }) {
  const choice = group.querySelector("template").content.firstElementChild.cloneNode(true);
  const box = Object.assign(choice.querySelector("input"), { checked: !leftAlone.has(face), ariaLabel: `Hide face ${face}` });
  box.addEventListener("change", () => {
    leftAlone[box.checked ? "delete" : "add"](face);
    sendChoice();
  });
  choice.querySelector("img").src = portrait;
  return choice;
}

function advice(faces) {
  const later = [...leftAlone].filter((number) => !faces.some(({ face }) => face === number));
  const found = faces.length ? "Click a face to leave it alone." : "No face is in the first seconds.";
  const chosen = later.length ? ` These later faces are left alone, as you chose: ${later.join(", ")}.` : "";
  return `${found} Faces that come later are hidden too, and the result lists them.${chosen}`;
}

async function offerFaces() {
  const turn = ++latest;
  list.replaceChildren();
  sendChoice();
  group.hidden = form.field("video").isEmpty;
  if (group.hidden) return;
  status.textContent = "Looking for faces… You need not wait.";
  try {
    const { batch, faces } = await form.inspect();
    if (turn !== latest) return;
    list.replaceChildren(...faces.map(faceChoice));
    status.textContent = batch ? "Every face in every video is hidden." : advice(faces);
  } catch (error) {
    if (turn === latest) status.textContent = `The faces cannot be shown. ${error.message}`;
  }
}

form.addEventListener("files-changed", () => {
  leftAlone.clear(); // a face's number means nothing in another video
  offerFaces();
});
for (const choice of purpose) choice.addEventListener("change", suggestStrength);
if (!strength.value) suggestStrength();
offerFaces();
