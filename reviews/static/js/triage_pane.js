// The pane of the triage page, which shows the current finding's code and observations.

export const narrow = matchMedia("(max-width: 1000px)");
const loaded = new Map();

function contentOf({ dataset: { pane: address } }) {
  if (!loaded.has(address)) {
    const html = fetch(address, { headers: { "HX-Request": "true" } })
      .then((response) => (response.ok ? response.text() : Promise.reject()))
      .catch(() => {
        loaded.delete(address);
        return '<p class="empty">This finding could not be loaded. Reload the page: your drafts are kept.</p>';
      });
    loaded.set(address, html);
  }
  return loaded.get(address);
}

export function placePane(row) {
  const pane = document.querySelector(".pane");
  if (narrow.matches && row) row.append(pane);
  else document.querySelector(".dock").before(pane);
}

export async function showInPane(row, next) {
  const pane = document.querySelector(".pane");
  if (narrow.matches) placePane(row);
  // Until the new content is there, this button would split the finding that was left.
  pane.querySelector("[name=split]")?.remove();
  pane.ariaBusy = "true";
  const html = await contentOf(row);
  if (!row.matches(".current")) return;
  pane.innerHTML = html;
  pane.ariaBusy = "false";
  pane.scrollTop = 0;
  if (next) contentOf(next);
}
