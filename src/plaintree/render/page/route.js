// Routes the form's values, by the rule of kernels/route.py.

const PASS = -1;
const STOP = -2;
const BLEND = -3;
const UNSEEN = -2;

function applyTest(test, value) {
  if (value === null) return test.blank;
  if (test.coded && value === UNSEEN) return test.unseen;
  if (test.cut === null) return test.levels[value] ?? test.rest;
  const cut = test.whole ? BigInt(test.cut) : Number(test.cut);
  return test.low ^ (value > cut);
}

/** The branch, STOP or BLEND, and how many tests were asked. One more than all is the fallback. */
function chooseBranch(node, row) {
  for (const [place, test] of node.tests.entries()) {
    const branch = applyTest(test, row[test.slot]);
    if (branch !== PASS) return { branch, asked: place + 1 };
  }
  return { branch: node.fallback, asked: node.tests.length + 1 };
}

/** Every node that a row visits, in reading order, with the part of the row that gets there. */
function routeRow(nodes, row) {
  const visits = [];
  const waiting = [{ id: 0, part: 1 }];
  while (waiting.length) {
    const { id, part } = waiting.pop();
    const node = nodes[id];
    const { branch, asked } = chooseBranch(node, row);
    visits.push({ id, part, branch, asked });
    if (branch >= 0) waiting.push({ id: node.children[branch], part });
    if (branch !== BLEND) continue;
    for (const child of [...node.children].reverse()) {
      if (nodes[child].share > 0) waiting.push({ id: child, part: part * nodes[child].share });
    }
  }
  return visits;
}

function blendValues(nodes, visits) {
  const values = nodes[0].values.map(() => 0);
  for (const { id, part, branch } of visits) {
    if (branch === STOP) nodes[id].values.forEach((value, at) => (values[at] += part * value));
  }
  return values;
}

/** The class of interest from its cut-off up; else the first of the likeliest, or the cheapest. */
function chooseLabel(probabilities, { costs, tolerance, positive, cutoff }) {
  if (cutoff !== null && probabilities[positive] >= cutoff * (1 - tolerance)) return positive;
  let merit = probabilities;
  if (costs) {
    const largest = costs.flat().reduce((most, cost) => Math.max(most, Math.abs(cost)), 0);
    const costOf = (label) => probabilities.reduce((sum, p, is) => sum + p * costs[is][label], 0);
    merit = probabilities.map((_, label) => -costOf(label) / largest);
  }
  if (cutoff !== null) merit = merit.with(positive, -Infinity);
  const best = Math.max(...merit);
  return merit.findIndex((each) => each >= best - tolerance);
}
