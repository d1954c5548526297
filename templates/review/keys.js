
// Turns keys, clicks and taps into actions. A control names its own key with `data-key`, what it
// asks of labcheck with `data-action`, and what it does within the page with `data-local`.

const keyed = (key) => all("[data-key]").find((it) => it.dataset.key === key);

function requireSaved() {
  const [field] = unsavedFields();
  if (!field) return;
  field.focus();
  throw new Error("This field is not saved. Enter tries again, and Esc puts back what it held.");
}

/** Does what a button or a link stands for. `at` is the line that was selected when it was pressed. */
function use(control, at) {
  if (!control) return;
  const { key, ...action } = control.dataset;
  if (control.href || ["done", "undo"].includes(action.action)) requireSaved();
  return control.href ? go(control.getAttribute("href")) : send({ ...action, at });
}

function saveField(field) {
  const { id, name } = field;
  if (!isUnsaved(field)) {
    if (id === "line-comment") closeEditor();
    return;
  }
  const at = field.closest("#editor")?.dataset.line ?? null;
  enqueueHere(() => {
    // The screen may have been redrawn meanwhile, with this text put back in a new field.
    const now = byId(id);
    return now && isUnsaved(now) && send({ ...now.dataset, [name]: now.value, at }, now);
  });
}

function closeEditor() {
  // Removing it while it loses the focus is an error in Chromium.
  setTimeout(() => {
    if (document.activeElement.id !== "line-comment" && !unsavedFields().includes(byId("line-comment"))) byId("editor")?.remove();
  });
}

function leaveField() {
  (byId("code") ?? document.querySelector("main")).focus({ preventScroll: true });
}

const lines = () => all("#code .line");

/** The first line that is in sight, below its file's heading. */
function topLine() {
  const top = byId("code").getBoundingClientRect().top + 24;
  return lines().find((line) => line.getBoundingClientRect().top >= top);
}

function isInSight(line) {
  const [box, pane] = [line, byId("code")].map((it) => it.getBoundingClientRect());
  return box.bottom > pane.top && box.top < pane.bottom;
}

function step(by) {
  const [list, line] = [lines(), byId(selected)];
  select((line && isInSight(line) ? (list[list.indexOf(line) + by] ?? line) : topLine())?.id);
}

function showFile(place) {
  all("#code .file")[place]?.scrollIntoView();
  select(null);
}

function stepFile(by) {
  const line = byId(selected) ?? topLine();
  showFile(all("#code .file").indexOf(line?.parentNode) + by);
}

function nextMarkedLine() {
  const marked = lines().filter((line) => line.nextElementSibling?.matches(".under"));
  const isAfter = (line) => !selected || line.compareDocumentPosition(byId(selected)) & Node.DOCUMENT_POSITION_PRECEDING;
  const line = marked.find(isAfter) ?? marked[0];
  if (!line) return;
  showLine(line.id);
  showFailure(line.nextElementSibling.dataset);
}

function showFailure({ check }) {
  const failure = byId(`failure-${check}`);
  if (!failure) return;
  failure.open = true;
  failure.scrollIntoView({ block: "nearest" });
}

/** Opens each failure in turn. After the last, it goes back to the marks. */
function nextFailure() {
  const list = all("#failures details");
  const shown = list[list.indexOf(nextFailure.last) + 1];
  nextFailure.last = shown;
  for (const failure of list) failure.open = failure === shown;
  if (shown) shown.scrollIntoView();
  else document.querySelector(".panel").scrollTo(0, 0);
}

function showLine(id) {
  select(id, false);
  byId(id)?.scrollIntoView({ block: "center" });
}

function comment() {
  const line = byId(selected);
  if (!line || unsavedFields().includes(byId("line-comment"))) return (byId("line-comment") ?? byId("comment"))?.focus();
  byId("editor")?.remove();
  const editor = byId("line-editor").content.firstElementChild.cloneNode(true);
  const field = editor.querySelector("textarea");
  for (let under = line.nextElementSibling; under?.matches(".under"); under = under.nextElementSibling) {
    field.defaultValue = under.dataset.comment ?? field.defaultValue;
  }
  editor.dataset.line = line.id;
  line.after(editor);
  field.focus();
  field.setSelectionRange(field.value.length, field.value.length);
}

/** With no `remark`, it makes a new one. */
function editRemark({ remark = "", text = "", points = "", check, members }) {
  const fields = byId("remark").querySelector("form").elements;
  const last = fields.check.options.length > 0 ? fields.check.value : undefined;
  fields.check.replaceChildren(byId("checks").content.cloneNode(true));
  fields.check.selectedIndex = Math.max(0, [...fields.check.options].findIndex((it) => it.value === (check ?? last)));
  [fields.remark.value, fields.text.value, fields.points.value] = [remark, text, points];
  byId("remark-title").textContent = remark ? "Change this remark" : "New remark";
  byId("remark-members").textContent = remark ? `The change goes to all who have it: ${members}.` : "";
  byId("remark-delete").hidden = !remark;
  byId("remark-trouble").hidden = true;
  byId("remark").showModal();
}

/** The dialog closes at once, so that the next key is not typed into it, and comes back on a refusal. */
function sendRemark(action) {
  const fields = Object.fromEntries(new FormData(byId("remark").querySelector("form")));
  const at = selected;
  byId("remark").close();
  leaveField();
  enqueueHere(() =>
    send({ action, ...fields, at }).catch((error) => {
      byId("remark").showModal();
      throw error;
    }),
  );
}

const LOCAL = {
  help: () => byId("help").showModal(),
  close: () => all("dialog").forEach((dialog) => dialog.close()),
  delete: () => sendRemark("delete-remark"),
  file: ({ file }) => showFile(Number(file)),
  line: ({ line }) => showLine(line),
  failure: showFailure,
  failures: nextFailure,
  remark: editRemark,
  leave: leaveField,
  comment,
};

const turnPage = (by) => byId("code").scrollBy(0, by * (byId("code").clientHeight - 80));
const ON_CODE = {
  ArrowDown: () => step(1),
  ArrowUp: () => step(-1),
  j: () => step(1),
  k: () => step(-1),
  " ": () => turnPage(1),
  b: () => turnPage(-1),
  ".": () => stepFile(1),
  ",": () => stepFile(-1),
  f: nextMarkedLine,
  c: comment,
  Escape: () => select(null),
};

function keyInField(event) {
  const field = event.target;
  if (event.key === "Escape") {
    // Words are saved even so, unless they have been refused. Undo takes them back.
    if (field.matches("input") || field.ariaInvalid) field.value = field.defaultValue;
    [field.ariaInvalid, byId("trouble").hidden] = [null, true];
    if (byId("saving").className) enqueueHere(() => go(screenData().address));
    field.dispatchEvent(new Event("input", { bubbles: true }));
  } else if (event.key !== "Enter" || event.shiftKey) {
    return;
  } else if (field.id === "search") {
    document.querySelector("#students tbody tr:not([hidden]) a")?.click();
  }
  event.preventDefault();
  leaveField();
}

addEventListener("keydown", (event) => {
  const { target } = event;
  // Capitals give remarks, so Caps Lock must not make them.
  const key = /^[A-Z]$/.test(event.key) && event.getModifierState("CapsLock") && !event.shiftKey ? event.key.toLowerCase() : event.key;
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.closest("dialog")) {
    if (key !== "Enter" || event.shiftKey || !target.matches("textarea, select")) return;
    event.preventDefault();
    return target.form.requestSubmit();
  }
  if (target.matches("input, textarea")) return keyInField(event);
  if (["Enter", " "].includes(key) && target.matches("a, button, summary")) {
    if (event.repeat) event.preventDefault();
    return;
  }
  if (key === "Escape") {
    byId("trouble").hidden = true;
    leaveField();
  }
  const control = keyed(key);
  if (byId("code") && Object.hasOwn(ON_CODE, key)) {
    ON_CODE[key]();
  } else if (control?.matches("input")) {
    control.focus();
    control.select();
  } else if (control?.matches("[data-local], [target]")) {
    control.click();
  } else if (control?.href || key === "u") {
    enqueue(() => use(keyed(key)));
  } else if (control || (queued > 0 && /^[0-9A-Zxy]$/.test(key))) {
    // A key that is held down must not mark student after student.
    const at = selected;
    if (!event.repeat) enqueueHere(() => use(keyed(key), at));
  } else {
    return;
  }
  event.preventDefault();
});

addEventListener("click", (event) => {
  const control = event.target.closest("[data-local], button[data-action], a[href^='?']");
  const line = event.target.closest(".line");
  // After a click or a tap, Enter should mean Done and not the same control again.
  if (event.detail > 0 && event.target.closest("#screen :is(a, button, summary)")) leaveField();
  if (control?.dataset.local) {
    LOCAL[control.dataset.local](control.dataset);
  } else if (control && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
    event.preventDefault();
    const at = selected;
    // The second click of a double click would land on the next student's Done.
    if (event.detail < 2 || control.id !== "done") enqueueHere(() => use(control, at));
  } else if (line && getSelection().isCollapsed) {
    select(line.id === selected ? null : line.id, false);
  }
  const details = event.target.closest("details[data-stays] > summary")?.parentNode;
  if (details) preferences.set(details.id, !details.open);
});

addEventListener("focusout", ({ target }) => {
  // Going to another window leaves the field as it is, half typed.
  if (!isSwapping && document.activeElement !== target && target.matches("#screen :is(input, textarea)[data-action]")) saveField(target);
});
addEventListener("popstate", async () => {
  const wanted = location.search || "?";
  // Leaving a field saves it. If that fails, the screen stays, with its text.
  leaveField();
  await enqueue(() => {
    requireSaved();
    return go(wanted);
  });
  if (queued === 0 && location.search !== screenData().address) history.pushState(null, "", screenData().address);
});
addEventListener("input", ({ target }) => {
  if (target.id !== "search") return;
  const matches = searchFor(target.value);
  for (const row of all("#students tbody tr")) row.hidden = !matches(row.dataset.search);
});
addEventListener("submit", (event) => {
  event.preventDefault();
  sendRemark("save-remark");
});
byId("trouble").addEventListener("click", () => (byId("trouble").hidden = true));
