// Starts the editor, sends its edits, and shows each tree that comes back.

const nodePanel = new NodePanel();
const otherTabs = new BroadcastChannel(location.pathname);
let view = null;
let edits = Promise.resolve();

function showState(state) {
  server.version = state.version;
  byId("saved").textContent = state.saved;
  for (const name of ["undo", "redo"]) {
    byId(name).disabled = !state[name];
    byId(name).title = state[name] ?? "";
  }
  drawHeadline(state.headline);
  showSegments();
  drawScores(state.scores);
  drawNotes(state.notes, state.edits);
  if (state.cutoff) drawCutoff(state.cutoff);
  drawLegend(state.tree);
  byId("trouble").hidden = true;
  if (view) view.replace(state.tree, state.node);
  else {
    view = new EditorView(state.tree, selectNode);
    view.foldToFit();
  }
  nodePanel.show(view.selected);
}

/** Wording every leaf's rule takes a while in a large tree, so it waits until it is looked at. */
function showSegments() {
  byId("segments").replaceChildren();
  if (!byId("segments").hidden) server.ask("segments").then(drawSegments, complain);
}

function selectNode(id) {
  openTab(byId("node-tab"));
  nodePanel.show(id);
}

/** Put a message in its place, and mark the field that it describes. "" clears both. */
function showProblem(place, text) {
  place.textContent = text;
  for (const field of document.querySelectorAll(`[aria-describedby="${place.id}"]`)) {
    field.setAttribute("aria-invalid", text !== "");
  }
}

/** Show a refusal beside its field, or above the tree if it is about no field. */
function complain(refusal, place) {
  if (!(refusal instanceof Refusal)) throw refusal;
  // An answer about a tree that this page has itself since replaced is of no interest.
  if (refusal.state?.version === server.version) return;
  if (refusal.state) showState(refusal.state);
  if (place && !refusal.general) return showProblem(place, refusal.message);
  byId("trouble").textContent = refusal.message;
  byId("trouble").hidden = false;
}

/** Edits go one at a time. Each names the tree that it was meant for, but undo and redo may pile up. */
function edit(action, values = {}, place = null) {
  const meant = action === "undo" || action === "redo" ? {} : { version: server.version };
  edits = edits.then(async () => {
    document.body.setAttribute("aria-busy", true);
    try {
      const isInPanel = byId("node").contains(document.activeElement);
      showState(await server.ask("edit", { action, selected: view.selected, ...meant, ...values }));
      otherTabs.postMessage("edited");
      // The panel is about to be drawn afresh, and the tree is where one goes on from.
      if (isInPanel || document.activeElement.disabled) view.refocus();
    } catch (refusal) {
      complain(refusal, place);
    } finally {
      document.body.setAttribute("aria-busy", false);
    }
  });
}

async function catchUp() {
  await edits;
  const state = await server.ask("state", { selected: view?.selected });
  if (state.version !== server.version) showState(state);
}

async function finish() {
  await edits;
  const { farewell } = await server.ask("finish");
  otherTabs.close();
  document.body.replaceChildren(html("p", { class: "farewell", role: "status" }, farewell));
}

const actions = {
  tab: (tab) => {
    openTab(tab);
    showSegments();
  },
  undo: () => edit("undo"),
  redo: () => edit("redo"),
  start: (button) => edit("start", { start: button.dataset.start }),
  collapse: () => edit("collapse", { node: view.selected }),
  "no-cutoff": () => edit("no-cutoff"),
  show: (button) => view.show(Number(button.dataset.node)),
  take: (button) => server.download(button.dataset.name, { dialect: byId("dialect").value }).catch(complain),
  finish: () => finish().catch(complain),
};

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-action]");
  if (!button || !view) return;
  button.closest("[popover]")?.hidePopover();
  (actions[button.dataset.action] ?? view.actions[button.dataset.action])(button);
});
document.addEventListener("keydown", (event) => {
  const { key, ctrlKey, metaKey, shiftKey, target } = event;
  if (target.matches("input:not([type=radio]), select")) return;
  let button = null;
  if ((ctrlKey || metaKey) && key.toLowerCase() === "z") button = shiftKey ? "redo" : "undo";
  else if (ctrlKey && key === "y") button = "redo";
  else if ((key === "Delete" || key === "Backspace") && target.matches(".node[aria-expanded]")) return actions.collapse();
  if (!button) return;
  event.preventDefault();
  byId(button)?.click();
});
byId("grow").addEventListener("submit", (event) => {
  event.preventDefault();
  edit("grow", { node: view.selected, leaves: byId("most-leaves").value }, byId("grow-problem"));
});
byId("cutoff")?.addEventListener("submit", (event) => {
  event.preventDefault();
  const values = { positive: Number(byId("positive").value), goal: byId("goal").value, percentage: byId("goal-value").value };
  edit("cutoff", values, byId("cutoff-problem"));
});
otherTabs.addEventListener("message", () => catchUp().catch(complain));

catchUp().catch(complain);
