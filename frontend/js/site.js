// What every page does.

const local = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
for (const time of document.querySelectorAll("time[datetime]")) {
  time.textContent = local.format(new Date(time.dateTime));
}

const menu = document.querySelector(".menu");
addEventListener("click", ({ target }) => {
  if (!menu.contains(target)) menu.open = false;
});
menu.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  menu.open = false;
  menu.querySelector("summary").focus();
});

// Not in the address, or a link on another site could start jobs.
for (const link of document.querySelectorAll("[data-with-sample]")) {
  link.addEventListener("click", () => sessionStorage.setItem("sample", link.pathname));
}
