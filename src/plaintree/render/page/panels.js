// What stands beside the tree: one node's details, and the answer for the reader's row.

const MOST_STEPS_LISTED = 40;

function listed(tag, lines) {
  const extra = lines.length - MOST_STEPS_LISTED;
  const kept = extra > 0 ? [`… ${amount(extra)} earlier steps`, ...lines.slice(extra)] : lines;
  return html(tag, { class: "steps" }, kept.map((line) => html("li", {}, line)));
}

function describeNode(model, id) {
  const node = model.nodes[id];
  const path = [];
  for (let at = node; at.tag; at = model.nodes[at.parent]) path.push(at.tag.description);
  const kind = node.children.length ? "Question" : "Leaf";
  const name = node.children.length ? model.fields[node.tests[0].slot].name : node.answer;
  byId("details").replaceChildren(
    html("p", { class: "eyebrow" }, `${kind} · node ${id}`),
    html("p", { class: "headline" }, name),
    html("p", { class: "evidence" }, node.evidence),
    path.length ? listed("ol", path.reverse()) : html("p", { class: "note" }, "Every row starts here."),
    model.classes.length ? classTable(model, node) : numberTable(model, node),
    ...(node.children.length ? splitTables(model, node) : []),
  );
}

/** True counts and shares. The probability has a column only where it is something else. */
function classTable(model, node) {
  const total = node.rows.reduce((sum, count) => sum + count, 0);
  const shares = node.rows.map((count) => count / total);
  const differs = shares.some((share, label) => !total || percent(share) !== percent(node.values[label]));
  const rows = model.classes.flatMap((_, label) => {
    const probability = node.values[label];
    if (model.classes.length > 6 && !node.rows[label] && probability < 0.01) return [];
    const share = total ? [percent(shares[label]), !differs && bar(shares[label], model.colours[label])] : "–";
    const weight = node.weights ? [amount(node.weights[label])] : [];
    const cells = [amount(node.rows[label]), share, ...weight, ...(differs ? [percent(probability)] : [])];
    return [[className(model, label), ...cells]];
  });
  const estimate = model.probabilityName.replace(/^./, (letter) => letter.toUpperCase());
  return table(["Class", "Rows", "Share", ...(node.weights ? ["Weight"] : []), ...(differs ? [estimate] : [])], rows);
}

function numberTable(model, node) {
  const prediction = node.answer ?? figure(node.values[0], 6);
  const rows = [["Rows", amount(node.rows[0])], ...(node.weights ? [["Weight", amount(node.weights[0])]] : [])];
  if ("events" in node) {
    rows.push(["Events", amount(node.events)], ["Exposure", amount(node.exposure)]);
    rows.push(["Predicted rate", prediction]);
  } else {
    // A monotone tree may predict something other than a node's own mean.
    const means = node.mean === node.values[0] ? [["Mean", prediction]] : [["Mean", figure(node.mean, 6)], ["Prediction", prediction]];
    rows.push(...means, ["Standard deviation", figure(node.spread, 3)]);
  }
  return table([model.target, "In training"], rows);
}

function splitTables(model, node) {
  const best = Math.max(...node.splits.map(([, gain]) => gain)) || 1;
  const rows = node.splits.map(([split, gain], place) => [
    place ? split : html("b", {}, split),
    [figure(gain, 3), bar(gain / best, place ? "var(--rule)" : "var(--accent)")],
  ]);
  const tables = [table(["Competing splits", "Gain"], rows), html("p", { class: "note" }, model.gainNote)];
  if (node.tests.length > 1) {
    const line = (test) => [model.fields[test.slot].name, percent(test.agreement)];
    tables.push(table(["Surrogates, for a missing value", "Agreement"], node.tests.slice(1).map(line)));
  }
  return tables;
}

/** Read the form. A field that cannot be read is marked, and there is no row. */
function readRow(model) {
  const row = model.fields.map((field, slot) => {
    const input = byId(`field-${slot}`);
    const value = input.validity.badInput ? undefined : readValue(field, input.value);
    input.setAttribute("aria-invalid", value === undefined);
    input.closest("label").classList.remove("asked");
    return value;
  });
  const unread = row.indexOf(undefined);
  if (unread < 0) return row;
  const { name, needs } = model.fields[unread];
  const answer = byId("answer");
  delete answer.dataset.values;
  answer.replaceChildren(html("p", { class: "problem" }, `${name} must be ${needs}.`));
  byId("reasons").replaceChildren();
  return null;
}

function describeAnswer(model, row, visits) {
  const values = blendValues(model.nodes, visits);
  const isEmpty = row.length > 0 && row.every((value) => value === null);
  const lead = html("p", { class: "eyebrow" }, model.target, isEmpty && ", with every value missing");
  const answer = byId("answer");
  answer.dataset.values = JSON.stringify(values);
  if (model.classes.length) {
    const label = chooseLabel(values, model);
    const shares = values.map((value, at) =>
      html("i", { style: `width:${100 * value}%;background:${model.colours[at]}` }),
    );
    const last = visits.at(-1);
    const evidence = last.part === 1 && `In training: ${model.nodes[last.id].evidence}`;
    answer.replaceChildren(
      lead,
      html("p", { class: "headline" }, className(model, label), html("small", {}, grounds(model, values, label))),
      html("span", { class: "bar" }, shares),
      html("p", { class: "note" }, evidence),
    );
  } else {
    const leaf = visits.map(({ id }) => model.nodes[id]).find((node) => node.answer);
    const mean = leaf?.values[0] === values[0] ? leaf.answer : figure(values[0], 6);
    answer.replaceChildren(lead, html("p", { class: "headline" }, mean));
  }
  const taken = isEmpty ? [] : visits;
  for (const { id, asked } of taken) {
    for (const test of model.nodes[id].tests.slice(0, asked)) {
      byId(`field-${test.slot}`).closest("label").classList.add("asked");
    }
  }
  const steps = taken.flatMap((visit) => stepText(model, row, visit));
  byId("reasons").replaceChildren(listed("ol", steps));
}

/** The probability behind an answer: that of the class of interest, if there is one. */
function grounds(model, values, label) {
  const { positive, cutoff, costs, classes } = model;
  const name = positive === null ? "" : ` of ${classes[positive]}`;
  const probability = percent(values[positive ?? label]);
  let rule = costs ? "; costs least" : "";
  if (cutoff !== null) {
    // Two figures that round alike would not explain the answer.
    const isJustUnder = label !== positive && probability === percent(cutoff);
    rule = isJustUnder ? ", just under the cut-off" : `; the cut-off is ${percent(cutoff)}`;
  }
  return `${model.probabilityName}${name} ${probability}${rule}`;
}

/** The form's values as a table, for paper: a printed field clips its text. */
function listEntries() {
  const entries = [...byId("row").querySelectorAll("input, select")].filter((input) => input.value);
  const line = (input) => [input.labels[0].firstChild.textContent, input.selectedOptions?.[0].text ?? input.value];
  byId("entered").replaceChildren(entries.length ? table(["Column", "Value"], entries.map(line)) : "");
}

function stepText(model, row, { id, part, branch, asked }) {
  const { tests, children, card } = model.nodes[id];
  const share = part < 1 ? `${percent(part)} of the row: ` : "";
  if (!children.length) return part < 1 ? [share + card.description] : [];
  const condition = branch >= 0 && model.nodes[children[branch]].tag.description;
  const value = row[tests[0].slot];
  const isNew = tests[0].coded && value === UNSEEN;
  const isPlain = asked === 1 && branch >= 0;
  if (isPlain && value !== null && !isNew) return [share + condition];
  const state = value === null ? "is missing" : isNew ? "has a new value" : "has no branch here";
  let outcome = `the row takes the branch ${condition}`;
  if (branch === STOP) outcome = "the row stops here";
  else if (branch === BLEND) outcome = "every branch is followed";
  else if (!isPlain && asked <= tests.length) {
    outcome = `${model.fields[tests[asked - 1].slot].name} stands in: ${condition}`;
  }
  return [`${share}${model.fields[tests[0].slot].name} ${state}, so ${outcome}`];
}
