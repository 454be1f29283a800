// "Try a sample" on the home page is a plain link, so that it works before any script has loaded.

/** Whether this page should start its sample. It is true once, and never for another site's link. */
export function takeSampleRequest() {
  if (location.search !== "?sample") return false;
  history.replaceState(null, "", location.pathname);
  return document.referrer.startsWith(`${location.origin}/`);
}
