const [search, status, cause, shown] =
  ["search", "status", "cause", "shown"].map((id) => document.getElementById(id));
const body = document.querySelector("#table tbody");
const headings = [...document.querySelectorAll("#table th")];
const rows = [...body.rows];
// Each column that has been sorted by and its direction, the latest last.
let sorts = [];

function filter() {
  const matches = searchFor(search.value);
  for (const row of rows) {
    row.hidden =
      !matches(row.dataset.search) ||
      (status.value !== "" && row.dataset.status !== status.value) ||
      (cause.value !== "" && !row.dataset.causes.split(" ").includes(cause.value));
  }
  shown.textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
}

function sort(column, direction) {
  sorts = [...sorts.filter(([other]) => other !== column), [column, direction]];
  for (const other of headings) other.ariaSort = null;
  headings[column].ariaSort = direction > 0 ? "ascending" : "descending";
  const collator = new Intl.Collator(undefined, { numeric: true });
  const compare = headings[column].classList.contains("number")
    ? (a, b) => a.dataset.value - b.dataset.value
    : (a, b) => collator.compare(a.textContent, b.textContent);
  rows.sort((a, b) => direction * compare(a.cells[column], b.cells[column]));
  body.replaceChildren(...rows);
}

for (const control of [search, status, cause]) control.addEventListener("input", filter);
for (const [column, heading] of headings.entries()) {
  heading.addEventListener("click", () => sort(column, heading.ariaSort === "ascending" ? -1 : 1));
}
for (const link of document.querySelectorAll("a[data-cause]")) {
  link.addEventListener("click", () => {
    [search.value, status.value, cause.value] = ["", "", link.dataset.cause];
    filter();
  });
}

// Back loads the page anew, so the filters and the order are kept in its entry of the history.
const remember = () =>
  history.replaceState({ filters: [search.value, status.value, cause.value], sorts }, "");
for (const event of ["click", "input", "hashchange"]) addEventListener(event, remember);
addEventListener("pageshow", () => {
  if (!history.state) return;
  [search.value, status.value, cause.value] = history.state.filters;
  for (const [column, direction] of history.state.sorts) sort(column, direction);
  filter();
});
