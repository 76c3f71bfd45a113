// The tree on the stage: drawing, folding, choosing a node, and lighting a row's path.

const LEGIBLE_SCALE = 0.62;
const MOST_UNFOLDED = 5000; // Nodes that one press may put on the stage.

class TreeView {
  constructor(model, onSelect) {
    Object.assign(this, { model, onSelect, nodes: model.nodes, selected: 0 });
    this.stage = byId("stage");
    this.viewport = new Viewport(this.stage, byId("world"));
    this.lit = new Set();
    this.stage.addEventListener("click", (event) => this.click(event));
    this.stage.addEventListener("dblclick", (event) => {
      const id = this.nodeOf(event);
      if (id !== null && !event.target.closest(".toggle")) this.toggle(id);
    });
    this.stage.addEventListener("keydown", (event) => this.key(event));
    this.stage.addEventListener("focusin", (event) => {
      if (event.target.matches(".node:focus-visible")) this.reveal(this.selected);
    });
    this.foldBelow(model.depth ?? Infinity);
  }

  get deepest() {
    return [...this.shown.keys()].reduce((most, id) => Math.max(most, this.nodes[id].depth), 0);
  }

  foldBelow(depth) {
    // Nodes are numbered depth by depth.
    const limit = Math.max(Math.min(depth, (this.nodes[MOST_UNFOLDED]?.depth ?? Infinity) - 1), 1);
    this.folded = new Set(this.nodes.filter((node) => node.depth >= limit).map((node) => node.id));
    this.draw();
    this.frame();
  }

  /** Show as much as can be read, with the chosen node in view. */
  frame() {
    this.viewport.fit(LEGIBLE_SCALE);
    this.reveal(this.selected);
  }

  toggle(id) {
    if (!this.nodes[id].children.length) return;
    if (!this.folded.delete(id)) this.folded.add(id);
    this.redrawAround(id);
  }

  /** Light the nodes that a row visits. Only its single path unfolds: a blend could open all. */
  light(visits) {
    this.lit = new Set(visits.map((visit) => visit.id));
    const path = visits.filter((visit) => visit.part === 1).map((visit) => visit.id);
    const unfolded = path.filter((id) => this.folded.delete(this.nodes[id].parent));
    if (unfolded.length) this.redrawAround(0);
    else this.paintPath();
    if (path.length) this.reveal(path.at(-1));
  }

  /** Unfold the way to a node and turn to it. */
  show(id) {
    for (let at = this.nodes[id].parent; at >= 0; at = this.nodes[at].parent) this.folded.delete(at);
    this.redrawAround(0);
    this.select(id);
    this.reveal(id);
  }

  select(id) {
    this.mark(this.selected, false);
    this.selected = id;
    this.mark(id, true);
    this.cards.get(id).focus({ preventScroll: true });
    this.onSelect(id);
  }

  mark(id, isSelected) {
    this.cards.get(id)?.setAttribute("aria-selected", isSelected);
    this.cards.get(id)?.setAttribute("tabindex", isSelected ? 0 : -1);
  }

  reveal(id) {
    const { width, height } = this.nodes[id].card;
    this.viewport.reveal(...this.places.get(id).card, width, height);
  }

  /** On paper the tree fills whatever room there is, however it was panned. */
  frameForPrint(isPrinting) {
    const [width, height] = this.viewport.size;
    if (isPrinting) {
      this.stage.setAttribute("viewBox", `-8 -8 ${width + 16} ${height + 24}`);
      this.viewport.world.removeAttribute("transform");
    } else {
      this.stage.removeAttribute("viewBox");
      this.viewport.pan(0, 0);
    }
  }

  /** Draw again, with one node staying where it is on the screen. */
  redrawAround(id) {
    const [x, y] = this.places.get(id).card;
    this.draw();
    const [newX, newY] = this.places.get(id).card;
    this.viewport.pan((x - newX) * this.viewport.scale, (y - newY) * this.viewport.scale);
  }

  draw() {
    const hadFocus = this.stage.contains(document.activeElement);
    this.shown = new Map();
    for (const waiting = [0]; waiting.length; ) {
      const id = waiting.pop();
      const family = this.folded.has(id) ? [] : this.nodes[id].children;
      this.shown.set(id, family);
      for (const child of [...family].reverse()) waiting.push(child);
    }
    const { places, size } = arrange(this.model, this.shown);
    this.places = places;
    this.viewport.size = size;

    const ids = [...this.shown.keys()];
    const edges = ids.slice(1);
    this.cards = new Map(ids.map((id) => [id, this.drawCard(id)]));
    byId("world").replaceChildren(
      svg("g", { "aria-hidden": true }, edges.map((id) => this.drawRibbon(id))),
      svg("g", { "aria-hidden": true }, edges.map((id) => this.drawTag(id))),
      svg("g", {}, [...this.cards.values()]),
    );
    this.paintPath();
    const before = this.selected;
    while (!this.shown.has(this.selected)) this.selected = this.nodes[this.selected].parent;
    this.mark(this.selected, true);
    if (hadFocus) this.cards.get(this.selected).focus({ preventScroll: true });
    if (before !== this.selected) this.onSelect(this.selected);
  }

  paintPath() {
    this.stage.classList.toggle("tracing", this.lit.size > 0);
    for (const part of this.stage.querySelectorAll("[data-node], [data-edge]")) {
      part.classList.toggle("lit", this.lit.has(Number(part.dataset.node ?? part.dataset.edge)));
    }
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
      tabindex: -1,
      "aria-level": depth + 1,
      "aria-selected": false,
      "aria-expanded": children.length ? !this.folded.has(id) : null,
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
    const isFolded = this.folded.has(id);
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

  nodeOf(event) {
    const card = event.target.closest(".node");
    return card && Number(card.dataset.node);
  }

  click(event) {
    const id = this.nodeOf(event);
    if (id === null || this.viewport.wasDragged) return;
    this.select(id);
    if (event.target.closest(".toggle")) this.toggle(id);
  }

  key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[
      event.key
    ];
    if (way && event.shiftKey) this.viewport.pan(-60 * way[0], -60 * way[1]);
    else if (way) this.step(...(this.model.sideways ? way.reverse() : way));
    else if (event.key === "Enter" || event.key === " ") this.toggle(this.selected);
    else if (event.key === "Home") this.show(0);
    else if (event.key === "+" || event.key === "=") this.viewport.zoom(1.25);
    else if (event.key === "-") this.viewport.zoom(0.8);
    else if (event.key === "0") this.viewport.fit();
    else return;
    event.preventDefault();
  }

  step(across, along) {
    const node = this.nodes[this.selected];
    const band = [...this.shown.keys()].filter((id) => this.nodes[id].depth === node.depth);
    let next = band[band.indexOf(node.id) + across];
    if (along) next = along > 0 ? node.children[0] : node.parent;
    if (next === undefined || next < 0) return;
    if (!this.shown.has(next)) this.toggle(node.id);
    this.select(next);
    this.reveal(next);
  }
}
