// Lays the tree out again after a fold. It follows layout.py, compose.py and ribbons.py.

/** The centre of each node across the tree. `shown` maps nodes, parents first, to children. */
function tidy(shown, breadthOf, gaps) {
  const outlines = new Map();
  const offsets = new Map();
  for (const [id, family] of [...shown].reverse()) {
    let left = { reach: [], shift: 0 };
    let right = { reach: [], shift: 0 };
    if (family.length) {
      [left, right] = outlines.get(family[0]);
      const places = [0];
      for (const child of family.slice(1)) {
        const [nextLeft, nextRight] = outlines.get(child);
        const place = clearance(right, nextLeft, gaps);
        places.push(place);
        nextLeft.shift += place;
        nextRight.shift += place;
        [left, right] = [covered(nextLeft, left), covered(right, nextRight)];
      }
      const areLeaves = family.map((child) => !shown.get(child).length);
      spaceLeaves(places, family.map(breadthOf), areLeaves, gaps);
      const middle = places.at(-1) / 2;
      family.forEach((child, at) => offsets.set(child, places[at] - middle));
      left.shift -= middle;
      right.shift -= middle;
    }
    left.reach.push(-breadthOf(id) / 2 - left.shift);
    right.reach.push(breadthOf(id) / 2 - right.shift);
    outlines.set(id, [left, right]);
  }
  const [left] = outlines.get(0);
  const centres = new Map([[0, -left.reach.reduce((a, b) => Math.min(a, b)) - left.shift]]);
  for (const [id, family] of shown) {
    for (const child of family) centres.set(child, centres.get(id) + offsets.get(child));
  }
  return centres;
}

function clearance(right, left, gaps) {
  let needed = -Infinity;
  for (let band = 1; band <= Math.min(right.reach.length, left.reach.length); band++) {
    const gap = band > 1 ? gaps.cousin : gaps.sibling;
    needed = Math.max(needed, right.reach.at(-band) - left.reach.at(-band) + gap);
  }
  return needed + right.shift - left.shift;
}

function covered(inner, outer) {
  const deeper = inner.reach.length - outer.reach.length;
  if (deeper <= 0) return outer;
  outer.reach.forEach((each, at) => (inner.reach[deeper + at] = each + outer.shift - inner.shift));
  return inner;
}

function spaceLeaves(places, breadths, areLeaves, gaps) {
  let start = 0;
  for (let end = 1; end < places.length; end++) {
    if (areLeaves[end] && end < places.length - 1) continue;
    const gap = places[end] - places[end - 1] - (breadths[end] + breadths[end - 1]) / 2;
    for (let between = start + 1; between < end; between++) {
      places[between] += ((gap - gaps.sibling) * (between - start)) / (end - start);
    }
    start = end;
  }
}

/** Where each card, condition and ribbon goes, and the size of the whole. */
function arrange({ nodes, gaps, sideways }, shown) {
  const turned = (first, second) => (sideways ? [second, first] : [first, second]);
  const across = (part) => (part ? turned(part.width, part.height)[0] : 0);
  const along = (part) => (part ? turned(part.width, part.height)[1] : 0);
  const breadthOf = (id) => Math.max(across(nodes[id].card), across(nodes[id].tag));
  const centres = tidy(shown, breadthOf, gaps);

  const bands = [];
  let breadth = 0;
  for (const [id, centre] of centres) {
    const node = nodes[id];
    const band = (bands[node.depth] ??= { card: 0, tag: 0, shift: 0 });
    band.card = Math.max(band.card, along(node.card));
    band.tag = Math.max(band.tag, along(node.tag));
    if (id) band.shift = Math.max(band.shift, Math.abs(centre - centres.get(node.parent)));
    breadth = Math.max(breadth, centre + breadthOf(id) / 2);
  }
  bands.forEach((band, depth) => {
    const bend = Math.min(gaps.leastBend + gaps.bendPerShift * band.shift, gaps.mostBend);
    band.cards = depth ? bands[depth - 1].end + bend + band.tag + gaps.condition : 0;
    band.end = band.cards + band.card;
  });

  const places = new Map();
  for (const [id, centre] of centres) {
    const { card, tag, depth } = nodes[id];
    const start = bands[depth].cards;
    places.set(id, {
      card: turned(centre - across(card) / 2, start),
      tag: turned(centre - across(tag) / 2, start - gaps.condition - along(tag)),
    });
  }
  for (const [id, family] of shown) {
    const { card, depth } = nodes[id];
    const [here, below] = [bands[depth], bands[depth + 1]];
    const total = family.reduce((sum, child) => sum + nodes[child].ribbon, 0);
    const squeeze = Math.min((across(card) - 8) / total, 1);
    let source = centres.get(id) - (squeeze * total) / 2;
    const longest = family.reduce((most, child) => Math.max(most, along(nodes[child].tag)), 0);
    for (const child of family) {
      const tag = family.length > 2 || !sideways ? longest : along(nodes[child].tag);
      const [from, to] = [source, centres.get(child) - nodes[child].ribbon / 2];
      const middle = (here.end + below.cards - tag) / 2;
      places.get(child).side = (offset) => [
        turned(from + offset, here.cards + along(card)),
        turned(from + offset, here.end),
        turned(from + offset, middle),
        turned(to + offset, middle),
        turned(to + offset, below.cards - tag),
        turned(to + offset, below.cards + 2),
      ];
      source += nodes[child].ribbon * squeeze;
    }
  }
  return { places, size: turned(breadth, bands.at(-1).end) };
}
