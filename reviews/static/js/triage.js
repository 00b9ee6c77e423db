// Keys and undo on the triage page. The form works without any of it.

import { draftOf } from "./drafts.js";
import { narrow, placePane, showInPane } from "./triage_pane.js";

const form = document.querySelector("#triage");
const help = document.querySelector("#keys");
const draft = draftOf(form);
const routes = [...form.querySelectorAll("[name=bulk]")].map((button) => button.value);
const keys = new Map([...help.querySelectorAll("[data-key]")].map(({ dataset }) => [dataset.key, dataset.does]));
const undoable = [];
let rows, current, decided;
let explaining = []; // the rows that share the reason that is being typed
let waiting = null; // while another part of the batch loads, the keys that are pressed meanwhile

const find = (selector) => form.querySelector(selector);
const route = (row) => form.elements[`route:${row.dataset.key}`];
const reason = (row) => form.elements[`reason:${row.dataset.key}`];
const box = (row) => row.querySelector("[name=selected]");
const selected = () => rows.filter((row) => box(row).checked);
const hint = (text) => (find("[data-hint]").textContent = text);
const regroupings = () => Number(find("[name=undo]")?.dataset.depth ?? 0);

function start() {
  rows = [...form.querySelectorAll(".item")];
  current = find(".item.current");
  decided = new Map(rows.map((row) => [row, route(row).value]));
  explaining = [];
  for (const row of rows) row.classList.toggle("changed", route(row).value !== row.dataset.proposed);
  for (const button of document.querySelectorAll("[data-command]")) button.hidden = false;
  offerUndo();
  placePane(current);
  if (current !== rows[0]) current?.scrollIntoView({ block: "center" });
}

function offerUndo() {
  find("[data-command=undo]").disabled = !undoable.length && !regroupings();
}

// Posts the form and shows the answer in place. Loading a new page would lose the keys that are pressed meanwhile.
async function load(name, value) {
  waiting = [];
  await draft.handOver();
  const body = new URLSearchParams([...new FormData(form), ...Object.entries(draft.unsaved), [name, value]]);
  for (const unsaved of Object.keys(draft.unsaved)) body.delete(`saved:${unsaved}`);
  const response = await fetch(form.getAttribute("action"), { method: "POST", body }).catch(() => null);
  const page = new DOMParser().parseFromString(response?.ok ? await response.text() : "", "text/html");
  const pressed = waiting;
  waiting = null;
  if (!response?.ok) {
    draft.save({});
    return hint("That was not done: the server did not answer, or your sign-in has ended. Reload to go on.");
  }
  draft.remember({});
  if (!page.querySelector("#triage")) return location.assign(response.url);
  form.replaceChildren(...page.querySelector("#triage").children);
  for (const old of document.querySelectorAll("main > [role=status]")) old.remove();
  const messages = [...page.querySelectorAll("main > [role=status]")];
  start();
  hint(messages.map((message) => message.textContent).join(" "));
  if (current) moveTo(current);
  for (const event of pressed) replay(event);
}

function press(button) {
  if (button) load(button.name, button.value);
  return button;
}

function replay(event) {
  const field = document.activeElement;
  if (handle(event, field) || event.key.length > 1) return;
  if (field.name?.startsWith("reason:")) {
    field.value += event.key;
    field.dispatchEvent(new Event("input", { bubbles: true }));
  }
}

function moveTo(row, { focus = true } = {}) {
  if (focus) row.focus({ preventScroll: true });
  const address = new URL(location);
  for (const name of ["page", "after", "before"]) address.searchParams.delete(name);
  address.searchParams.set("show", row.dataset.key);
  history.replaceState(null, "", address);
  if (row === current) return;
  current.classList.remove("current", "explaining");
  explaining = [];
  current = row;
  row.classList.add("current");
  showInPane(row, rows[rows.indexOf(row) + 1]);
  row.scrollIntoView({ block: "nearest" });
}

function step(by) {
  const row = rows[rows.indexOf(current) + by];
  moveTo(row ?? current);
  if (!row && !press(find(by > 0 ? "[name=after]" : "[name=before]"))) {
    hint(`This is the ${by > 0 ? "last" : "first"} finding.`);
  }
}

function lacksReason(row) {
  const lowered = routes.indexOf(route(row).value) > routes.indexOf(row.dataset.proposed);
  return ["blocker", "major"].includes(row.dataset.severity) && lowered && !reason(row).value.trim();
}

// The finding may be on another page by now, so it goes by its id.
function set(key, to, why) {
  const fields = { [`route:${key}`]: to, ...(why !== undefined && { [`reason:${key}`]: why }) };
  for (const [name, value] of Object.entries(fields)) draft.show(name, value);
  draft.save(fields);
  const row = rows.find(({ dataset }) => dataset.key === key);
  row?.classList.toggle("changed", to !== row.dataset.proposed);
  decided.set(row, to);
  return row;
}

function decide(targets, to, why) {
  const before = targets.map((row) => [row.dataset.key, decided.get(row), reason(row).value]);
  undoable.push({ before, depth: regroupings() });
  offerUndo();
  for (const row of targets) set(row.dataset.key, to ?? row.dataset.proposed, to ? why : "");
}

function askReason(targets) {
  moveTo(targets[0]);
  explaining = targets;
  current.classList.add("explaining");
  reason(current).focus();
  if (targets.length > 1) hint(`This reason goes to all ${targets.length} findings.`);
}

function decideAndGoOn(to, withReason = false) {
  const chosen = selected();
  if (to && chosen.length && form.elements.everything?.checked) return load("bulk", to);
  const targets = chosen.length ? chosen : [current];
  decide(targets, to, (chosen.length && form.elements.bulk_reason.value) || undefined);
  select(chosen, false);
  form.elements.bulk_reason.value = "";
  const bare = withReason ? targets : targets.filter(lacksReason);
  if (bare.length) askReason(bare);
  else step(chosen.length ? 0 : 1);
}

function select(targets, checked) {
  for (const row of targets) box(row).checked = checked;
  find("[data-selection]").textContent = `${selected().length} selected`;
}

const commands = {
  ...Object.fromEntries(routes.map((to) => [to, (event) => decideAndGoOn(to, event.shiftKey)])),
  next: () => step(1),
  previous: () => step(-1),
  proposal: () => decideAndGoOn(null),
  reason: () => askReason([current]),
  undo() {
    const last = undoable.at(-1);
    if (!last || last.depth < regroupings()) return press(find("[name=undo]")) ?? hint("There is nothing to undo.");
    const [row] = undoable.pop().before.map((before) => set(...before));
    offerUndo();
    if (row) moveTo(row);
    else load("show", last.before[0][0]);
  },
  select: () => select([current], !box(current).checked),
  selectAll: () => select(rows, selected().length < rows.length),
  merge: () => load("do", "merge"),
  async split() {
    if (current.dataset.sources === "1") return hint(`${current.dataset.key} has one observation, so it cannot be split.`);
    const pressed = (waiting = []);
    await showInPane(current);
    waiting = null;
    find("[name=move]")?.focus();
    for (const event of pressed) replay(event);
  },
  open: () => location.assign(current.dataset.page),
  search: () => form.elements.q.focus(),
  submit: () => find("[name=do][value=submit]").click(),
  help: () => help.showModal(),
};

// Whether the key was one of ours.
function handle(event, target) {
  const key = (event.ctrlKey || event.metaKey ? "Ctrl+" : "") + event.key;
  const typing = target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
  const command = keys.get(key) ?? keys.get(key.toLowerCase());
  if (waiting) {
    if (key.startsWith("Ctrl+") && !command) return false;
    waiting.push(event);
  } else if (key === "Enter" && target.name?.startsWith("reason:")) {
    if (lacksReason(current)) return true;
    moveTo(explaining.at(-1) ?? current);
    step(1);
  } else if (key === "Enter" && target.name === "move") {
    press(find("[name=split]"));
  } else if ((key === "Enter" || key === " ") && target.matches("[type=checkbox], [type=radio]")) {
    target.click();
  } else if (typing && (key === "Escape" || (key === "Enter" && target.name === "bulk_reason"))) {
    current?.focus();
  } else if (command && (!typing || key.startsWith("Ctrl+"))) {
    hint("");
    if (current || ["search", "submit", "help"].includes(command)) commands[command](event);
  } else {
    return false;
  }
  return true;
}

document.addEventListener("keydown", (event) => {
  if (!(help.open || event.altKey || event.isComposing) && handle(event, event.target)) event.preventDefault();
});

document.addEventListener("click", (event) => {
  const { target } = event;
  const row = target.closest(".item");
  const command = target.closest("[data-command]");
  if (waiting) {
    if (!form.contains(target)) return;
    event.preventDefault();
    hint("The batch was still loading, so that click did nothing.");
  } else if (command) {
    commands[command.dataset.command]();
  } else if (target.name === "bulk") {
    event.preventDefault();
    decideAndGoOn(target.value);
  } else if (target.matches("[name=after], [name=before], [name=split], [name=undo], [name=do][value=merge]")) {
    event.preventDefault();
    press(target);
  } else if (target.matches("[name=do][value=submit]") && rows.some(lacksReason)) {
    event.preventDefault();
    askReason([rows.find(lacksReason)]);
  } else if (row && !target.closest(".pane")) {
    if (target.closest("[name=show]")) event.preventDefault();
    // On a phone, opening the pane would move the list under the finger that is deciding.
    const deciding = target.matches("[type=radio], [type=checkbox]");
    if (!(narrow.matches && deciding)) moveTo(row, { focus: false });
  }
});

form.addEventListener("change", ({ target }) => {
  const row = target.closest(".item");
  if (target.matches(".toolbar select")) find("[name=do][value=filter]").click();
  else if (target.name === "selected") select([row], target.checked);
  else if (target.type === "radio") decide([row], target.value);
});
form.addEventListener("input", ({ target }) => {
  if (target.name !== `reason:${explaining[0]?.dataset.key}`) return;
  for (const row of explaining.slice(1)) set(row.dataset.key, route(row).value, target.value);
});
form.addEventListener("focusin", ({ target }) => {
  if (target.name?.startsWith("reason:")) moveTo(target.closest(".item"), { focus: false });
});
narrow.addEventListener("change", () => placePane(current));

start();
