// What every form shares: it is sent once, a wrong field is never hidden, and one with `data-draft` keeps a draft.

import { draftOf } from "./drafts.js";

const BUSY_MILLISECONDS = 10000;
const sentAt = new WeakMap();

// The server carries out a double click once, but the browser would drop the first answer, which may hold a secret.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  if (Date.now() - sentAt.get(form) < BUSY_MILLISECONDS) event.preventDefault();
  else sentAt.set(form, Date.now());
});

document.addEventListener("invalid", ({ target }) => target.closest("details")?.setAttribute("open", ""), true);

// After Back, a browser may show the page as it was left, without the drafts that were saved since.
addEventListener("pageshow", ({ persisted }) => {
  for (const form of document.forms) sentAt.delete(form);
  const [load] = performance.getEntriesByType("navigation");
  const isOld = persisted || (load?.type === "back_forward" && load.transferSize === 0);
  const mustBeFresh = document.querySelector("form[data-draft], [data-secret], [data-link]");
  if (isOld && mustBeFresh) location.replace(location.pathname + location.search);
});

for (const form of document.querySelectorAll("form[data-draft]")) draftOf(form);
