// Keys, undo and the pane of the triage page. The form works without any of it.

import { draftSaver } from "./drafts.js";

const form = document.querySelector("#triage");
const help = document.querySelector("#keys");
const pane = form.querySelector(".pane");
const rows = [...form.querySelectorAll(".item")];
const routes = [...form.querySelectorAll("[name=bulk]")].map((button) => button.value);
const keys = new Map([...help.querySelectorAll("[data-key]")].map(({ dataset }) => [dataset.key, dataset.does]));
const narrow = matchMedia("(max-width: 1000px)");
const save = draftSaver(form, form.querySelector("#tally"));
const panes = new Map();
const undoable = [];
const undoButton = form.querySelector("[data-command=undo]");
let current = form.querySelector(".item.current");

const route = (row) => form.elements[`route:${row.dataset.key}`];
const reason = (row) => form.elements[`reason:${row.dataset.key}`];
const box = (row) => row.querySelector("[name=selected]");
const selected = () => rows.filter((row) => box(row).checked);
const press = (selector) => form.querySelector(selector)?.click();
const decided = new Map(rows.map((row) => [row, route(row).value]));

function paneOf(row) {
  if (!panes.has(row)) {
    const text = fetch(row.dataset.pane, { headers: { "HX-Request": "true" } })
      .then((response) => (response.ok ? response.text() : Promise.reject()))
      .catch(() => {
        panes.delete(row);
        return '<p class="empty">This finding could not be loaded. Reload the page: your drafts are kept.</p>';
      });
    panes.set(row, text);
  }
  return panes.get(row);
}

function placePane() {
  if (narrow.matches && current) current.append(pane);
  else form.querySelector(".dock").before(pane);
}

async function moveTo(row, { focus = true } = {}) {
  if (focus) row.focus({ preventScroll: true });
  if (row === current) return;
  current.classList.remove("current", "explaining");
  current = row;
  row.classList.add("current");
  if (narrow.matches) placePane();
  row.scrollIntoView({ block: "nearest" });
  // It would split the finding that was left.
  pane.querySelector("[name=split]")?.remove();
  pane.ariaBusy = "true";
  const html = await paneOf(row);
  if (row !== current) return;
  pane.innerHTML = html;
  pane.ariaBusy = "false";
  pane.scrollTop = 0;
  const address = new URL(location);
  address.searchParams.set("show", row.dataset.key);
  history.replaceState(null, "", address);
  const next = rows[rows.indexOf(row) + 1];
  if (next) paneOf(next);
}

function step(by) {
  const row = rows[rows.indexOf(current) + by];
  if (row) moveTo(row);
  else current.focus();
  return row;
}

function lacksReason(row) {
  const lowered = routes.indexOf(route(row).value) > routes.indexOf(row.dataset.proposed);
  return row.dataset.severity === "blocker" && lowered && !reason(row).value.trim();
}

function set(row, to, why = reason(row).value) {
  route(row).value = to;
  reason(row).value = why;
  decided.set(row, to);
  row.classList.toggle("changed", to !== row.dataset.proposed);
}

function decide(targets, to, why) {
  undoable.push(targets.map((row) => [row, decided.get(row), reason(row).value]));
  undoButton.disabled = false;
  for (const row of targets) set(row, to ?? row.dataset.proposed, to ? why : "");
  save(targets);
}

function askReason(row) {
  moveTo(row);
  row.classList.add("explaining");
  reason(row).focus();
}

function decideAndGoOn(to, withReason = false) {
  const chosen = selected();
  if (to && chosen.length && form.elements.everything?.checked) {
    return form.requestSubmit(form.querySelector(`[name=bulk][value=${to}]`));
  }
  const targets = chosen.length ? chosen : [current];
  decide(targets, to, (chosen.length && form.elements.bulk_reason.value) || undefined);
  select(chosen, false);
  form.elements.bulk_reason.value = "";
  const bare = withReason ? targets[0] : targets.find(lacksReason);
  if (bare) askReason(bare);
  else step(chosen.length ? 0 : 1);
}

function select(targets, checked) {
  for (const row of targets) box(row).checked = checked;
  form.querySelector("[data-selection]").textContent = `${selected().length} selected`;
}

const commands = {
  ...Object.fromEntries(routes.map((to) => [to, (event) => decideAndGoOn(to, event.shiftKey)])),
  next: () => step(1) ?? press("[data-turn=next]"),
  previous: () => step(-1) ?? press("[data-turn=previous]"),
  proposal: () => decideAndGoOn(null),
  reason: () => askReason(current),
  undo() {
    const last = undoable.pop();
    if (!last) return;
    undoButton.disabled = !undoable.length;
    for (const before of last) set(...before);
    save(last.map(([row]) => row));
    moveTo(last[0][0]);
  },
  select: () => select([current], !box(current).checked),
  selectAll: () => select(rows, selected().length < rows.length),
  merge: () => press("[name=do][value=merge]"),
  split: () => pane.querySelector("[name=move]")?.focus(),
  open: () => location.assign(current.dataset.page),
  search: () => form.elements.q.focus(),
  submit: () => press("[name=do][value=submit]"),
  help: () => help.showModal(),
};

document.addEventListener("keydown", (event) => {
  if (help.open || event.altKey || event.isComposing) return;
  const { target } = event;
  const key = (event.ctrlKey || event.metaKey ? "Ctrl+" : "") + event.key;
  const typing = target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
  const command = keys.get(key) ?? keys.get(key.toLowerCase());
  if (key === "Enter" && target.name?.startsWith("reason:")) {
    if (!lacksReason(current)) step(1);
  } else if (key === "Enter" && target.name === "move") {
    press("[name=split]");
  } else if (typing && (key === "Escape" || (key === "Enter" && target.name === "bulk_reason"))) {
    current?.focus();
  } else if (command && (!typing || key.startsWith("Ctrl+"))) {
    if (current || ["search", "submit", "help"].includes(command)) commands[command](event);
  } else {
    return;
  }
  event.preventDefault();
});

document.addEventListener("click", (event) => {
  const { target } = event;
  const row = target.closest(".item");
  const command = target.closest("[data-command]");
  if (command) commands[command.dataset.command]();
  if (target.name === "bulk") {
    event.preventDefault();
    decideAndGoOn(target.value);
  } else if (target.name === "do" && target.value === "submit" && rows.some(lacksReason)) {
    event.preventDefault();
    askReason(rows.find(lacksReason));
  } else if (row && !pane.contains(target)) {
    if (target.closest("[name=show]")) event.preventDefault();
    // On a phone, opening the pane would move the list under the finger that is deciding.
    const deciding = target.matches("[type=radio], [type=checkbox]");
    if (!(narrow.matches && deciding)) moveTo(row, { focus: false });
  }
});

form.addEventListener("change", ({ target }) => {
  const row = target.closest(".item");
  if (target.matches(".toolbar select")) press("[name=do][value=filter]");
  else if (target.name === "selected") select([row], target.checked);
  else if (target.type === "radio") decide([row], target.value);
});
form.addEventListener("input", ({ target }) => {
  if (target.name.startsWith("reason:")) save([target.closest(".item")]);
});
form.addEventListener("focusin", ({ target }) => {
  if (target.name?.startsWith("reason:")) moveTo(target.closest(".item"), { focus: false });
});
narrow.addEventListener("change", placePane);

for (const button of document.querySelectorAll("[data-command]")) button.hidden = false;
placePane();
if (current !== rows[0] && !document.querySelector("main > .banner.error")) current?.scrollIntoView({ block: "center" });
