// Sends a triage form's decisions to the server as they are made: one request at a time, so the last one wins.

const RETRY_MILLISECONDS = 3000;

export function draftSaver(form, tally) {
  const unsaved = new Set();
  let sending = [];

  function send(rows) {
    const body = new URLSearchParams();
    for (const name of ["csrfmiddlewaretoken", "version"]) body.set(name, form.elements[name].value);
    for (const { dataset } of rows) {
      const names = ["route", "reason", "proposed"].map((field) => `${field}:${dataset.key}`);
      for (const name of names) body.set(name, form.elements[name].value);
    }
    return fetch(form.dataset.drafts, { method: "POST", body, keepalive: true, headers: { "HX-Request": "true" } });
  }

  async function flush() {
    if (sending.length) return;
    tally.ariaBusy = String(unsaved.size > 0);
    if (!unsaved.size) return;
    sending = [...unsaved];
    unsaved.clear();
    try {
      const response = await send(sending);
      if (!response.ok) throw new Error(response.statusText);
      tally.innerHTML = await response.text();
    } catch {
      for (const row of sending) unsaved.add(row);
      tally.textContent = "Your last drafts are not saved yet. Trying again; check that you are still signed in.";
      await new Promise((resume) => setTimeout(resume, RETRY_MILLISECONDS));
    }
    sending = [];
    flush();
  }

  // A submitted form carries every decision itself.
  form.addEventListener("submit", () => unsaved.clear());
  addEventListener("pagehide", () => unsaved.size && send(unsaved));

  return (rows) => {
    for (const row of rows) unsaved.add(row);
    flush();
  };
}
