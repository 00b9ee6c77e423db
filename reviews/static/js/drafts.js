// Sends a form's fields to `data-draft` as they change: only those, and one request at a time, so the last one wins.
// Until the server has a field, the tab keeps it, so it outlasts a reload, an outage and an expired sign-in.

const PAUSE_MILLISECONDS = 250;
const RETRY_MILLISECONDS = 3000;
const drafts = new WeakMap();

export function draftOf(form) {
  if (!drafts.has(form)) drafts.set(form, new Draft(form));
  return drafts.get(form);
}

class Draft {
  constructor(form) {
    this.form = form;
    this.key = `draft ${document.body.dataset.user} ${form.elements.draft.value}`;
    this.unsaved = JSON.parse(sessionStorage.getItem(this.key) ?? "{}");
    for (const [name, value] of Object.entries(this.unsaved)) this.show(name, value);
    form.addEventListener("input", ({ target }) => this.typed(target));
    form.addEventListener("submit", (event) => this.submitted(event));
    addEventListener("pagehide", () => this.hasUnsaved && this.post({ keepalive: true }));
    this.save({});
  }

  get hasUnsaved() {
    return Object.keys(this.unsaved).length > 0;
  }

  show(name, value) {
    const field = this.form.elements[name];
    if (field?.type === "checkbox") field.checked = Boolean(value);
    else if (field) field.value = value;
  }

  typed(field) {
    if (!field.name || field.type === "file" || field.closest("[data-no-draft]")) return;
    const fields = { [field.name]: field.type === "checkbox" && !field.checked ? "" : field.value };
    // What the field showed at first goes with it, so that a colleague's later edit is still noticed.
    const shown = this.form.elements[`shown:${field.name}`];
    this.save(shown ? { ...fields, [shown.name]: shown.value } : fields);
  }

  save(fields) {
    this.remember({ ...this.unsaved, ...fields });
    if (this.hasUnsaved) this.flush();
  }

  remember(unsaved) {
    this.unsaved = unsaved;
    this.form.querySelector("[data-draft-status]").ariaBusy = String(this.hasUnsaved);
    try {
      sessionStorage.setItem(this.key, JSON.stringify(unsaved));
    } catch {
      // The tab's storage is full. The server still gets the draft.
    }
  }

  post(options) {
    const body = new URLSearchParams(this.unsaved);
    for (const name of ["draft", "version"]) body.set(name, this.form.elements[name]?.value ?? "");
    // The cookie's token and not the form's, since signing in again in another tab changes it.
    const headers = { "HX-Request": "true", "X-CSRFToken": document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1] };
    return fetch(this.form.dataset.draft, { method: "POST", body, headers, ...options });
  }

  flush() {
    if (this.request || this.timer) return;
    this.request = this.send().then((pause) => {
      this.request = null;
      this.timer = setTimeout(() => {
        this.timer = null;
        if (this.hasUnsaved) this.flush();
      }, pause);
    });
  }

  // Gives the time to wait before the next request.
  async send() {
    const sent = this.unsaved;
    const response = await this.post().catch(() => null);
    const answer = response?.ok && (await response.text());
    const status = this.form.querySelector("[data-draft-status]");
    if (!response?.ok) {
      const cause = [401, 403].includes(response?.status) ? "your sign-in has ended" : "the server did not take it";
      status.textContent = `Not saved yet: ${cause}. This tab keeps what you typed.`;
      return RETRY_MILLISECONDS;
    }
    for (const [name, value] of Object.entries(sent)) this.show(`saved:${name}`, value);
    this.remember(Object.fromEntries(Object.entries(this.unsaved).filter(([name, value]) => sent[name] !== value)));
    status.innerHTML = answer;
    return PAUSE_MILLISECONDS;
  }

  // Resolves when no request is under way, and none is due. The caller is about to post the whole form.
  async handOver() {
    while (this.request) await this.request;
    clearTimeout(this.timer);
    this.timer = null;
  }

  // A draft that arrived after its form would come back as if it had never been sent.
  submitted(event) {
    if (event.defaultPrevented) return;
    if (this.request) {
      event.preventDefault();
      this.handOver().then(() => this.form.requestSubmit(event.submitter));
    } else {
      this.handOver();
      this.remember({});
    }
  }
}
