// What every page does.

const local = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
for (const time of document.querySelectorAll("time[datetime]")) {
  time.textContent = local.format(new Date(time.dateTime));
}

// A control that does nothing without its script starts disabled. Every module has run by this event.
addEventListener("DOMContentLoaded", () => {
  for (const control of document.querySelectorAll("[data-waits]")) control.disabled = false;
});

const menu = document.querySelector(".menu");
addEventListener("click", ({ target }) => {
  if (!menu.contains(target)) menu.open = false;
});
menu.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  menu.open = false;
  menu.querySelector("summary").focus();
});
