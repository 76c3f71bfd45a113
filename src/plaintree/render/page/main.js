// Starts the page and wires its controls.

const model = JSON.parse(byId("model").textContent);
const tabs = [...document.querySelectorAll("[role=tab]")];

function openTab(chosen) {
  for (const tab of tabs) {
    tab.setAttribute("aria-selected", tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
    byId(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
}

const view = new TreeView(model, (id) => {
  describeNode(model, id);
  openTab(byId("details-tab"));
});

function answerForm() {
  const row = readRow(model);
  const visits = row ? routeRow(model.nodes, row) : [];
  if (row) describeAnswer(model, row, visits);
  view.light(row?.some((value) => value !== null) ? visits : []);
}

function sortRules(header) {
  const wasDescending = header.getAttribute("aria-sort") === "descending";
  const sign = wasDescending ? 1 : -1;
  for (const each of header.parentNode.children) each.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", wasDescending ? "ascending" : "descending");
  const body = header.closest("table").tBodies[0];
  const keyOf = (row) => Number(row.cells[header.cellIndex].dataset.key);
  body.append(...[...body.rows].sort((a, b) => sign * (keyOf(a) - keyOf(b))));
}

const actions = {
  "zoom-in": () => view.viewport.zoom(1.25),
  "zoom-out": () => view.viewport.zoom(0.8),
  fit: () => view.viewport.fit(),
  fold: () => view.foldBelow(view.deepest - 1),
  unfold: () => view.foldBelow(view.deepest + 1),
  "unfold-all": () => view.foldBelow(Infinity),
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
tabs.forEach((tab, place) =>
  tab.addEventListener("keydown", (event) => {
    if (event.key !== "ArrowLeft" && event.key !== "ArrowRight") return;
    openTab(tabs[1 - place]);
    tabs[1 - place].focus();
  }),
);
byId("row").addEventListener("input", answerForm);
byId("row").addEventListener("submit", (event) => event.preventDefault());

let stageWidth = view.viewport.frame.width;
addEventListener("resize", () => {
  // A phone's keyboard and address bar change only the height, and should not move the tree.
  if (stageWidth !== view.viewport.frame.width) view.frame();
  stageWidth = view.viewport.frame.width;
});
addEventListener("beforeprint", () => view.frameForPrint(true));
addEventListener("afterprint", () => view.frameForPrint(false));

describeNode(model, 0);
answerForm();
