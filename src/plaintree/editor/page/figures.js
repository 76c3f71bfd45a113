// The figures of the whole tree: the strip above it, its segments, its scores and its notes.

/** A table from the server. A cell is text, or has `text` and is `apart` from training's. */
function figureTable({ title, headers, rows }) {
  const element = table(headers, rows.map((row) => row.map(figureCell)));
  if (title) element.createCaption().append(title);
  return html("div", { class: "wide-table" }, element);
}

function figureCell(cell) {
  if (typeof cell === "string") return cell;
  return html("span", { class: "apart", title: "The training figure is outside this one's 95% interval" }, cell.text);
}

function paragraphs(texts, kind = "note") {
  return texts.map((text) => html("p", { class: kind }, text));
}

function drawHeadline({ headers, rows, size }) {
  const cell = ({ text, change, verdict }) =>
    html("td", {}, text, change && html("small", { class: verdict, title: "Since the last edit" }, change));
  const line = ({ name, cells }) => html("tr", {}, html("th", { scope: "row" }, name), cells.map(cell));
  const head = html("tr", {}, [size, ...headers].map((text) => html("th", { scope: "col" }, text)));
  byId("figures").replaceChildren(html("table", {}, html("thead", {}, head), html("tbody", {}, rows.map(line))));
}

function drawSegments({ title, headers, segments, notes }) {
  const element = table(headers, []);
  for (const { node, rule, cells } of segments) {
    const button = html("button", { "data-action": "show", "data-node": node, "aria-label": `Show node ${node}` }, `${node}`);
    element.tBodies[0].append(
      html("tr", { class: "segment-rule" }, html("th", { colspan: headers.length, scope: "rowgroup" }, rule)),
      html("tr", { class: "segment-figures" }, html("th", {}, button), cells.map((cell) => html("td", {}, figureCell(cell)))),
    );
  }
  byId("segments").replaceChildren(html("h2", {}, title), element, ...paragraphs(notes));
}

function drawScores({ tables, notes }) {
  byId("score-tables").replaceChildren(...tables.map(figureTable), ...paragraphs(notes));
}

function drawNotes(notes, edits) {
  const steps = html("ol", { class: "steps" }, edits.map((text) => html("li", {}, text)));
  const none = html("p", { class: "note" }, "None yet.");
  byId("notes").replaceChildren(...paragraphs(notes, null), html("h2", {}, "Edits"), edits.length ? steps : none);
}

function drawCutoff({ positive, percentage, note }) {
  byId("positive").value = positive;
  byId("goal").value = "cutoff";
  byId("goal-value").value = percentage ?? "";
  byId("no-cutoff").disabled = percentage === null;
  byId("cutoff-note").textContent = note;
  showProblem(byId("cutoff-problem"), "");
}
