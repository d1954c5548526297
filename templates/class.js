const [search, status, cause, shown] =
  ["search", "status", "cause", "shown"].map((id) => document.getElementById(id));
const body = document.querySelector("#table tbody");
const rows = [...body.rows];
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function filter() {
  const wanted = plain(search.value.trim());
  for (const row of rows) {
    row.hidden =
      !plain(`${row.cells[0].textContent} ${row.dataset.id}`).includes(wanted) ||
      (status.value !== "" && row.dataset.status !== status.value) ||
      (cause.value !== "" && !row.dataset.causes.split(" ").includes(cause.value));
  }
  shown.textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
}

function sort(heading) {
  const direction = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = direction > 0 ? "ascending" : "descending";
  const collator = new Intl.Collator(undefined, { numeric: true });
  const compare = heading.classList.contains("number")
    ? (a, b) => a.dataset.value - b.dataset.value
    : (a, b) => collator.compare(a.textContent, b.textContent);
  const column = heading.cellIndex;
  rows.sort((a, b) => direction * compare(a.cells[column], b.cells[column]));
  body.replaceChildren(...rows);
}

for (const control of [search, status, cause]) control.addEventListener("input", filter);
for (const heading of document.querySelectorAll("#table th")) {
  heading.addEventListener("click", () => sort(heading));
}
for (const link of document.querySelectorAll("a[data-cause], a[data-status]")) {
  link.addEventListener("click", () => {
    search.value = "";
    status.value = link.dataset.status ?? "";
    cause.value = link.dataset.cause ?? "";
    filter();
  });
}
