
// Talks to labcheck, and puts each screen that it sends in place of the last.

const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const screenData = () => byId("screen").dataset;
const isUnsaved = (field) => field.value !== field.defaultValue;
const unsavedFields = () => all("#screen :is(input, textarea)[data-action]").filter(isUnsaved);

/** The selected line's id, which is its file's place, `:` and its number. */
let selected = null;
let queue = Promise.resolve();
let queued = 0;
let failures = 0;
let isSwapping = false;
const tab = (sessionStorage.tab ??= String(Math.random()));
let pointerUp = Promise.resolve();

/**
 * Runs `task` once those before it have ended. After a failure, the tasks that were already
 * waiting are dropped: Done must not follow a remark that was not saved.
 */
function enqueue(task) {
  const failuresBefore = failures;
  queued += 1;
  queue = queue
    .then(() => failures === failuresBefore && task())
    .catch((error) => {
      failures += 1;
      complain(error.message);
    })
    .finally(() => (queued -= 1));
  return queue;
}

/** Like `enqueue`, but a key that was meant for one student never lands on the next. */
function enqueueHere(task) {
  const { address } = screenData();
  return enqueue(() => screenData().address === address && task());
}

function complain(message) {
  const place = byId("remark").open ? byId("remark-trouble") : byId("trouble");
  place.textContent = message.replaceAll("`", "");
  place.hidden = false;
  byId("said").hidden = true;
}

function say(message) {
  const said = byId("said");
  said.textContent = message.replaceAll("`", "");
  said.hidden = false;
  clearTimeout(say.timer);
  say.timer = setTimeout(() => (said.hidden = true), 1500 + 40 * message.length);
}

const REFUSED = 409;
const STOPPED = "labcheck does not answer. Run labcheck review again, and open the address that it prints.";

async function ask(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new Error(STOPPED);
  });
  if (!response.ok) throw new Error(await response.text(), { cause: response.status });
  return response.text();
}

const go = async (address) => show(await ask(address));

/** `field` is the one whose text is being saved, if any. */
async function send(action, field) {
  const { address, seen } = screenData();
  const sent = field?.value;
  byId("saving").textContent = "Saving…";
  let page;
  try {
    const body = JSON.stringify({ ...action, seen, tab });
    page = await ask(`act${address}`, { method: "POST", headers: { "Content-Type": "application/json" }, body });
  } catch (error) {
    if (field) field.ariaInvalid = "true";
    // labcheck may have refused because the screen is out of date.
    if (error.cause === REFUSED) await go(address).catch(() => {});
    showUnsaved();
    throw new Error(`Not saved. ${error.message}`);
  }
  if (field) field.defaultValue = sent;
  byId("trouble").hidden = true;
  await show(page);
}

/** What must outlive a redrawing of the same screen: the scrolling, the focus, and unsaved text. */
function placeOnScreen() {
  const focused = document.activeElement;
  const isField = focused.matches("#screen :is(input, textarea)");
  const editor = byId("editor");
  const keepsEditor = editor && (editor.contains(focused) || isUnsaved(byId("line-comment")));
  return {
    scrolls: all("[data-scroll]").map((it) => [it.dataset.scroll, it.scrollTop, it.scrollLeft]),
    details: all("details[id]").map((it) => [it.id, it.open]),
    texts: [...unsavedFields(), ...all("#search")].map((it) => [it.id, it.value, it.ariaInvalid]),
    // After a click, Enter should mean Done and not the same button again.
    focus: isField || focused.matches("#screen :focus-visible") ? focused.id : "",
    caret: isField ? [focused.selectionStart, focused.selectionEnd] : null,
    editor: keepsEditor ? editor : null,
  };
}

function restore({ scrolls, details, texts, focus, caret, editor }) {
  for (const [id, isOpen] of details) if (byId(id)) byId(id).open = isOpen;
  if (editor) byId(editor.dataset.line)?.after(editor);
  for (const [id, value, ariaInvalid] of texts) if (byId(id)) Object.assign(byId(id), { value, ariaInvalid });
  byId("search")?.dispatchEvent(new Event("input", { bubbles: true }));
  for (const [name, top, left] of scrolls) document.querySelector(`[data-scroll="${name}"]`)?.scrollTo(left, top);
  (byId(focus) ?? byId("code") ?? document.querySelector("main")).focus({ preventScroll: true });
  if (caret) byId(focus)?.setSelectionRange(...caret);
}

/** The sections that the marker has opened or closed stay so from one student to the next. */
const preferences = new Map();

/** Leaves in place the files that have not changed, since a long one takes a while to lay out. */
function update(old, next) {
  if (old.matches(".file") && old.isEqualNode(next)) return;
  const holdsFiles = old.matches("#screen, main.student, .files, #code");
  if (!holdsFiles || old.className !== next.className || old.children.length !== next.children.length) return old.replaceWith(next);
  Object.assign(old.dataset, next.dataset);
  const children = [...old.children];
  [...next.children].forEach((child, at) => update(children[at], child));
}

async function show(page) {
  // A button that is replaced between the press and the release is never clicked.
  await pointerUp;
  const next = new DOMParser().parseFromString(page, "text/html").getElementById("screen");
  const isSame = next.dataset.address === screenData().address;
  const place = isSame ? placeOnScreen() : { scrolls: [], details: preferences, texts: [] };
  isSwapping = true;
  byId("editor")?.remove();
  byId(selected)?.classList.remove("selected");
  if (isSame) update(byId("screen"), next);
  else byId("screen").replaceWith(next);
  restore(place);
  isSwapping = false;
  select(isSame ? selected : null, false);
  showReports(byId("reports").textContent);
  if (unsavedFields().some((field) => field.ariaInvalid)) showUnsaved();
  if (!isSame && location.search !== next.dataset.address) history.pushState(null, "", next.dataset.address);
  if (!isSame) byId("trouble").hidden = byId("said").hidden = true;
  if (next.dataset.said) say(next.dataset.said);
}

function select(id, scrolls = true) {
  byId(selected)?.classList.remove("selected");
  const line = byId(id);
  selected = line ? id : null;
  line?.classList.add("selected");
  if (scrolls) line?.scrollIntoView({ block: "nearest" });
  if (!byId("on-line")) return;
  byId("on-line").hidden = !line;
  byId("on-line").querySelector("span span").textContent = line?.dataset.n ?? "";
}

function showUnsaved() {
  byId("saving").textContent = "Not saved";
  byId("saving").className = "failed";
}

function showReports(words) {
  byId("reports").textContent = words;
  byId("reports").className = words.includes("NOT") ? "failed" : "";
}

/** Redraws the screen if another tab, a spreadsheet or `grade` has changed the folder. */
async function keepUp() {
  if (queued > 0 || document.hidden) return;
  const version = await ask("version").then(JSON.parse, (error) => complain(error.message));
  if (!version || queued > 0) return;
  if (byId("trouble").textContent === STOPPED) byId("trouble").hidden = true;
  const showsOldReports = all("[data-shows-reports]").length > 0 && version.reports !== byId("reports").textContent;
  showReports(version.reports);
  // What is being typed was meant for the screen as it is, and is saved as such.
  const isBusy = unsavedFields().length > 0 || byId("remark").open;
  if ((version.folder !== screenData().version || showsOldReports) && !isBusy) {
    await enqueueHere(() => go(screenData().address));
  }
}

(function poll() {
  const isUpdating = byId("reports").textContent.endsWith("…");
  setTimeout(() => keepUp().finally(poll), isUpdating ? 400 : 1000);
})();

addEventListener("pointerdown", () => {
  pointerUp = new Promise((resolve) => {
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => setTimeout(resolve), { once: true });
    setTimeout(resolve, 1000);
  });
});
addEventListener("beforeunload", (event) => {
  if (queued > 0 || unsavedFields().length > 0) event.preventDefault();
});
history.replaceState(null, "", screenData().address);
restore({ scrolls: [], details: [], texts: [] });
