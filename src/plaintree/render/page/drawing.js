// The elements of a tree that is laid out. Of a large tree, only those in view exist.

// Up to this many nodes are all drawn, wherever they are. With more than this in view, no text
// can be read, so a sketch stands in.
const MOST_IN_DETAIL = 150;
const MARGIN_PIXELS = 60;

class Drawing {
  /** `marks` holds the sets `folded` and `lit`, and the node that is `selected`. */
  constructor(world, model, shown, marks) {
    const { places, size } = arrange(model, shown);
    Object.assign(this, { model, nodes: model.nodes, marks, places, size });
    this.boxes = new Map();
    this.reaches = new Map(); // Each card's box with the ribbon and the condition that lead to it.
    for (const id of shown.keys()) {
      const place = places.get(id);
      const { card, tag, ribbon } = this.nodes[id];
      const box = [...place.card, card.width, card.height];
      const way = id ? [[...place.tag, tag.width, tag.height], [...place.side(0)[0], ribbon, ribbon]] : [];
      this.boxes.set(id, box);
      this.reaches.set(id, boxAround([box, ...way]));
    }
    this.drawn = new Map();
    this.backdrop = svg("g", { class: "sketch", "aria-hidden": true });
    this.layers = [svg("g", { "aria-hidden": true }), svg("g", { "aria-hidden": true }), svg("g")];
    world.replaceChildren(this.backdrop, ...this.layers);
  }

  card(id) {
    return this.drawn.get(id)?.[2];
  }

  reaching(window) {
    const ids = [];
    for (const [id, reach] of this.reaches) if (overlap(reach, window)) ids.push(id);
    return ids;
  }

  nearest([x, y]) {
    let [best, least] = [0, Infinity];
    for (const [id, box] of this.boxes) {
      const [across, down] = middleOf(box);
      const distance = Math.hypot(across - x, down - y);
      if (distance < least) [best, least] = [id, distance];
    }
    return best;
  }

  /** Bring the elements into line with what a viewport shows. Without one, draw everything. */
  update(viewport) {
    let wanted = [...this.boxes.keys()];
    if (viewport && wanted.length > MOST_IN_DETAIL) {
      wanted = this.reaching(widened(viewport.window, MARGIN_PIXELS / viewport.scale));
    }
    this.isSketched = Boolean(viewport) && wanted.length > MOST_IN_DETAIL;
    if (this.isSketched && !this.backdrop.firstChild) this.backdrop.append(...this.sketch());
    this.backdrop.style.display = this.isSketched ? "" : "none";
    // The chosen node stays, since it holds the focus.
    const kept = new Set([...(this.isSketched ? [] : wanted), this.marks.selected]);
    for (const [id, parts] of this.drawn) {
      if (kept.has(id)) continue;
      for (const part of parts) part?.remove();
      this.drawn.delete(id);
    }
    for (const id of kept) if (!this.drawn.has(id)) this.add(id);
  }

  add(id) {
    const parts = [id ? this.drawRibbon(id) : null, id ? this.drawTag(id) : null, this.drawCard(id)];
    parts.forEach((part, layer) => part && this.layers[layer].append(part));
    this.drawn.set(id, parts);
    this.mark(id);
  }

  mark(id) {
    if (!this.drawn.has(id)) return;
    const isSelected = id === this.marks.selected;
    for (const part of this.drawn.get(id)) part?.classList.toggle("lit", this.marks.lit.has(id));
    this.card(id).setAttribute("aria-selected", isSelected);
    this.card(id).setAttribute("tabindex", isSelected ? 0 : -1);
  }

  /** The whole tree as a few paths: one for the branches, and one for each colour of card. */
  sketch() {
    let branches = "";
    const byColour = new Map();
    for (const [id, [x, y, width, height]] of this.boxes) {
      const { colour, children, ribbon } = this.nodes[id];
      const fill = children.length ? "#97a2b1" : colour;
      byColour.set(fill, `${byColour.get(fill) ?? ""}M${x} ${y}h${width}v${height}h${-width}z`);
      const course = id ? this.places.get(id).side(ribbon / 2) : null;
      if (course) branches += `M${course[0]}L${course[4]}L${course[5]}`;
    }
    const cards = [...byColour].map(([fill, d]) => svg("path", { d, fill }));
    return [svg("path", { d: branches, class: "branches" }), ...cards];
  }

  drawRibbon(id) {
    const { stripes, ribbon } = this.nodes[id];
    const { side } = this.places.get(id);
    const trace = ([a, b, c, d, e, f]) => `${a}L${b}C${c} ${d} ${e}L${f}`;
    let offset = 0;
    const curves = stripes.map(([colour, breadth]) => {
      const d = `M${trace(side(offset))}L${trace(side((offset += breadth)).reverse())}`;
      return svg("path", { d, fill: colour, stroke: colour, "stroke-width": 0.4 });
    });
    const thread = svg("path", { d: `M${trace(side(ribbon / 2))}`, class: "thread" });
    return svg("g", { class: "ribbon", "data-edge": id }, curves, thread);
  }

  drawTag(id) {
    const transform = `translate(${this.places.get(id).tag})`;
    const attributes = { class: "condition", "data-edge": id, transform };
    return svg("g", attributes, drawPart(this.nodes[id].tag));
  }

  drawCard(id) {
    const { card, tag, children, depth } = this.nodes[id];
    const attributes = {
      class: "node",
      "data-node": id,
      transform: `translate(${this.places.get(id).card})`,
      role: "treeitem",
      "aria-level": depth + 1,
      "aria-expanded": children.length ? !this.marks.folded.has(id) : null,
      "aria-label": tag ? `${tag.description}: ${card.description}` : card.description,
    };
    const ring = { x: -4, y: -4, width: card.width + 8, height: card.height + 8 };
    return svg(
      "g",
      attributes,
      drawPart(card),
      svg("rect", { class: "ring", rx: children.length ? 9 : 15, ...ring }),
      children.length > 0 && this.drawToggle(id),
    );
  }

  drawToggle(id) {
    const { card, leaves } = this.nodes[id];
    const isFolded = this.marks.folded.has(id);
    const label = isFolded ? `+ ${amount(leaves)} leaves` : "−";
    const width = isFolded ? 6.4 * label.length + 10 : 18;
    const { sideways } = this.model;
    const below = [card.width / 2, card.height + (sideways ? 3 : 5)];
    const at = sideways && !isFolded ? [card.width + 2, card.height / 2] : below;
    return svg(
      "g",
      { class: isFolded ? "toggle folded" : "toggle", transform: `translate(${at})` },
      svg("rect", { x: -width / 2, y: -9, width, height: 18, rx: 9 }),
      svg("text", { y: 4 }, label),
    );
  }
}
