// Starts the page and wires its controls.

const model = JSON.parse(byId("model").textContent);

drawLegend(model);
const view = new TreeView(model, (id) => {
  describeNode(model, id);
  openTab(byId("details-tab"));
});

function answerForm() {
  const row = readRow(model);
  const visits = row ? routeRow(model.nodes, row) : [];
  if (row) describeAnswer(model, row, visits);
  listEntries();
  view.light(row?.some((value) => value !== null) ? visits : []);
}

function sortRules(header) {
  const wasDescending = header.getAttribute("aria-sort") === "descending";
  const sign = wasDescending ? 1 : -1;
  for (const each of header.parentNode.children) each.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", wasDescending ? "ascending" : "descending");
  const body = header.closest("table").tBodies[0];
  const keyOf = (row) => Number(row.cells[header.cellIndex].dataset.key) || 0;
  body.append(...[...body.rows].sort((a, b) => sign * (keyOf(a) - keyOf(b))));
}

const actions = {
  ...view.actions,
  tab: openTab,
  sort: (button) => sortRules(button.closest("th")),
  show: (button) => {
    byId("tree").scrollIntoView();
    view.show(Number(button.dataset.leaf));
  },
  clear: () => {
    byId("row").reset();
    answerForm();
  },
};

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-action]");
  if (button) actions[button.dataset.action](button);
});
byId("row").addEventListener("input", answerForm);
byId("row").addEventListener("submit", (event) => event.preventDefault());

describeNode(model, 0);
answerForm();
