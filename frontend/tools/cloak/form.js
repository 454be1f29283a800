// Shows the faces in the chosen photos, so that some can be left alone. All are cloaked by default.

const form = document.querySelector("job-form");
const group = form.querySelector("[data-faces]");
const status = group.querySelector("[role=status]");
const list = group.querySelector("ul");
const leftAlone = new Set(); // by upload and face, so that a choice outlasts adding a photo
let earlier = JSON.parse(document.getElementById("chosen-faces").textContent);
let latest = 0;

const copy = (kind) => group.querySelector(`template[data-${kind}]`).content.firstElementChild.cloneNode(true);

function faceChoice(photo, face, upload) {
  const choice = copy("face");
  const box = choice.querySelector("input");
  const key = `${upload}:${face.face}`;
  box.value = `${photo.photo}:${face.face}`;
  if (earlier.length && !earlier.includes(box.value) && !earlier.includes(`${face.face}`)) leftAlone.add(key);
  box.checked = !leftAlone.has(key);
  box.ariaLabel = `Cloak face ${face.face} of ${photo.name}${face.too_small ? ", which is too small" : ""}`;
  box.addEventListener("change", () => {
    leftAlone[box.checked ? "delete" : "add"](key);
    sendChoice();
  });
  choice.querySelector("img").src = face.portrait;
  choice.classList.toggle("too-small", face.too_small);
  return choice;
}

function photoRow(photo, upload) {
  const row = copy("photo");
  const portraits = row.querySelector(".portraits");
  row.querySelector("strong").textContent = photo.name;
  portraits.append(...photo.faces.map((face) => faceChoice(photo, face, upload)));
  if (!photo.faces.length) portraits.textContent = photo.error ?? "No face was found, so it cannot be protected.";
  return row;
}

// Sending no face means all of them, so the boxes are sent only when some are clear.
function sendChoice() {
  const boxes = [...list.querySelectorAll("input")];
  for (const box of boxes) box.name = boxes.every((each) => each.checked) ? "" : "face";
  boxes[0]?.setCustomValidity(boxes.some((each) => each.checked) ? "" : "Choose at least one face.");
}

async function offerFaces() {
  const turn = ++latest;
  list.replaceChildren();
  group.hidden = form.field("photos").isEmpty;
  if (group.hidden) return;
  status.textContent = "Looking for faces… If you start now, all are cloaked.";
  try {
    const [uploads, { photos }] = await Promise.all([form.field("photos").uploads(), form.inspect()]);
    if (turn !== latest) return;
    list.replaceChildren(...photos.map((photo, index) => photoRow(photo, uploads[index])));
    status.textContent = "Click a face to leave it alone. A face that is not shown here was not found, and stays as it is.";
    earlier = [];
    sendChoice();
  } catch (error) {
    if (turn === latest) status.textContent = `The faces cannot be shown. ${error.message}`;
  }
}

form.addEventListener("files-changed", ({ target }) => target.name === "photos" && offerFaces());
offerFaces();
