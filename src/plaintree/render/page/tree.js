// The tree on the stage: folding, choosing a node, lighting a row's path, and keeping it in view.

const LEGIBLE_SCALE = 0.62;
const NEARLY_LEGIBLE_SCALE = 0.45;
const LEAST_PHONE_SCALE = 0.5;
const PHONE_WIDTH = 500;
const MOST_UNFOLDED = 5000; // Nodes that one press may put on the stage.
const FEWEST_IN_VIEW = 6;

class TreeView {
  constructor(model, onSelect) {
    Object.assign(this, { model, onSelect, nodes: model.nodes, selected: 0, lit: new Set() });
    this.stage = byId("stage");
    this.viewport = new Viewport(this.stage, byId("world"), {
      onMove: () => this.drawing.update(this.viewport),
      onRelease: () => this.returnToTree(),
    });
    this.listen();
    this.foldBelow(model.depth ?? Infinity);
    if (this.viewport.width < PHONE_WIDTH) this.foldToFit(LEAST_PHONE_SCALE);
  }

  listen() {
    this.stage.addEventListener("click", (event) => this.click(event));
    this.stage.addEventListener("dblclick", (event) => {
      const id = this.nodeOf(event);
      if (id !== null && !event.target.closest(".toggle")) this.toggle(id);
    });
    this.stage.addEventListener("keydown", (event) => this.key(event));
    this.stage.addEventListener("focusin", (event) => {
      if (event.target.matches(".node:focus-visible")) this.viewport.reveal(this.box(this.selected));
    });
    new ResizeObserver(() => this.resized()).observe(this.stage);
    addEventListener("beforeprint", () => this.frameForPrint(true));
    addEventListener("afterprint", () => this.frameForPrint(false));
  }

  /** What the buttons above the stage do, by their `data-action`. */
  get actions() {
    return {
      "zoom-in": () => this.viewport.zoom(1.25),
      "zoom-out": () => this.viewport.zoom(0.8),
      fit: () => this.viewport.fit(),
      fold: () => this.foldLevel(),
      unfold: () => this.unfoldLevel(),
      "unfold-all": () => this.unfoldAll(),
    };
  }

  get deepest() {
    return [...this.shown.keys()].reduce((most, id) => Math.max(most, this.nodes[id].depth), 0);
  }

  box(id) {
    return this.drawing.boxes.get(id);
  }

  ancestors(id) {
    const above = [];
    for (let at = this.nodes[id].parent; at >= 0; at = this.nodes[at].parent) above.push(at);
    return above;
  }

  /** Turn to an edited tree. Nodes are renumbered, so folds are carried over by their paths. */
  replace(model, selected) {
    const folded = new Set();
    const earlier = new Map([[0, 0]]);
    for (const { id, children, depth } of model.nodes) {
      const before = this.nodes[earlier.get(id)];
      children.forEach((child, branch) => earlier.set(child, before?.children[branch]));
      const isDeep = id !== selected && depth >= (model.depth ?? Infinity);
      if (before?.children.length ? this.folded.has(before.id) : isDeep) folded.add(id);
    }
    const anchor = this.box(earlier.get(selected)) ?? null;
    Object.assign(this, { model, nodes: model.nodes, folded, selected });
    for (const id of [selected, ...this.ancestors(selected)]) folded.delete(id);
    this.redrawAround(selected, anchor);
    if (this.viewport.fittingScale >= LEGIBLE_SCALE) return this.viewport.fit();
    // A tree that nearly fits is shown as small as can be read, so that the least is cut off.
    if (this.viewport.fittingScale >= NEARLY_LEGIBLE_SCALE) this.viewport.fit(LEGIBLE_SCALE);
    this.follow(this.selected);
    this.viewport.fill();
  }

  foldBelow(depth) {
    // Nodes are numbered depth by depth.
    const limit = Math.max(Math.min(depth, (this.nodes[MOST_UNFOLDED]?.depth ?? Infinity) - 1), 1);
    this.folded = new Set(this.nodes.filter((node) => node.depth >= limit).map((node) => node.id));
    this.draw();
    this.frame();
  }

  unfoldAll() {
    this.foldBelow(Infinity);
  }

  /** Hide the deepest nodes on the stage. */
  foldLevel() {
    const limit = Math.max(this.deepest - 1, 1);
    for (const { id, depth } of this.nodes) if (depth >= limit) this.folded.add(id);
    this.draw();
    this.frame();
  }

  /** Open each pile on the stage by one question. */
  unfoldLevel() {
    for (const id of this.shown.keys()) {
      if (!this.folded.delete(id)) continue;
      for (const child of this.nodes[id].children) this.folded.add(child);
    }
    this.draw();
    this.frame();
  }

  /** Fold until all that is shown fits the stage at this scale, so that no card is cut off. */
  foldToFit(scale = LEGIBLE_SCALE) {
    while (this.viewport.fittingScale < scale && this.deepest > 1) this.foldLevel();
    this.frame();
  }

  /** Show as much as can be read, at the chosen node or else where its branches are thickest. */
  frame() {
    const { viewport } = this;
    const fitsPhone = viewport.width < PHONE_WIDTH && viewport.fittingScale >= 0.8 * LEAST_PHONE_SCALE;
    viewport.fit(fitsPhone ? 0 : LEGIBLE_SCALE);
    viewport.reveal(this.box(this.selected));
    // Near the root of a large tree, cards are screens apart.
    const enough = Math.min(FEWEST_IN_VIEW, this.shown.size);
    for (let at = this.selected; this.cardsInView() < enough && this.shown.get(at).length; ) {
      const leaves = (id) => (this.shown.get(id).length ? this.nodes[id].leaves : 1);
      at = this.shown.get(at).reduce((best, child) => (leaves(child) > leaves(best) ? child : best));
      const [, , width, height] = viewport.window;
      const [left, top] = this.box(at);
      viewport.centre(this.model.sideways ? [left - 40, top, width - 80, 0] : [left, top - 40, 0, height - 80]);
    }
  }

  cardsInView() {
    const { window } = this.viewport;
    return [...this.drawing.boxes.values()].filter((box) => overlap(box, window)).length;
  }

  /** Bring a node into view at a size that can be read, with its children if they fit. */
  follow(id) {
    const { viewport } = this;
    const family = this.shown.get(id);
    const children = family.map((child) => this.box(child));
    const all = widened(boxAround([this.box(id), ...children]), 8);
    const least = viewport.width < PHONE_WIDTH ? LEAST_PHONE_SCALE : LEGIBLE_SCALE;
    const scale = Math.max(Math.min(viewport.scale, viewport.scaleFor(all.slice(2))), least);
    if (scale !== viewport.scale) viewport.centre(all, scale);
    viewport.reveal(all);
    if (scale <= viewport.scaleFor(all.slice(2))) return;
    viewport.reveal(this.box(id));
    const together = children.length > 0 && boxAround(children);
    if (together && scale <= viewport.scaleFor(together.slice(2))) viewport.reveal(together);
  }

  /** A drag that ends with nothing in view goes back to the nearest card. */
  returnToTree() {
    const { window } = this.viewport;
    if (this.drawing.reaching(window).length) return;
    this.viewport.reveal(this.box(this.drawing.nearest(middleOf(window))));
  }

  resized() {
    if (this.stage.hasAttribute("viewBox")) return;
    const { width } = this.viewport;
    this.viewport.measure();
    // A phone's keyboard and address bar change only the height, and should not move the tree.
    if (width !== this.viewport.width) this.frame();
    else this.viewport.pan(0, 0);
  }

  toggle(id) {
    if (!this.nodes[id].children.length) return;
    if (!this.folded.delete(id)) this.folded.add(id);
    this.redrawAround(id);
    if (!this.folded.has(id)) this.follow(id);
  }

  /** Light the nodes that a row visits. Only its single path unfolds: a blend could open all. */
  light(visits) {
    this.lit = new Set(visits.map((visit) => visit.id));
    this.stage.classList.toggle("tracing", this.lit.size > 0);
    const path = visits.filter((visit) => visit.part === 1).map((visit) => visit.id);
    const unfolded = path.filter((id) => this.folded.delete(this.nodes[id].parent));
    if (unfolded.length) this.redrawAround(0);
    for (const id of this.drawing.drawn.keys()) this.drawing.mark(id);
    if (path.length) this.turnTo(path.at(-1));
  }

  /** Unfold the way to a node and turn to it. */
  show(id) {
    for (const above of this.ancestors(id)) this.folded.delete(above);
    this.redrawAround(0);
    this.select(id);
    this.turnTo(id);
  }

  turnTo(id) {
    const least = this.viewport.width < PHONE_WIDTH ? 0.8 * LEAST_PHONE_SCALE : LEGIBLE_SCALE;
    const isAway = !overlap(this.box(id), this.viewport.window);
    if (isAway || this.viewport.scale < least) {
      this.viewport.centre(this.box(id), Math.max(this.viewport.scale, LEGIBLE_SCALE));
    }
    this.viewport.reveal(this.box(id));
  }

  select(id) {
    const before = this.selected;
    this.selected = id;
    if (!this.drawing.card(id)) this.drawing.add(id);
    for (const each of [before, id]) this.drawing.mark(each);
    this.drawing.card(id).focus({ preventScroll: true });
    this.onSelect(id);
  }

  /** On paper the tree fills whatever room there is, however it was panned. */
  frameForPrint(isPrinting) {
    const [width, height] = this.viewport.size;
    if (isPrinting) {
      this.drawing.update(null);
      this.stage.setAttribute("viewBox", `-8 -8 ${width + 16} ${height + 24}`);
      this.viewport.world.removeAttribute("transform");
    } else {
      this.stage.removeAttribute("viewBox");
      this.viewport.pan(0, 0);
    }
  }

  /** Draw again, with one node staying where it is on the screen. */
  redrawAround(id, before = this.box(id)) {
    this.draw();
    const [newX, newY] = this.box(id) ?? this.box(this.selected);
    const [x, y] = before ?? [newX, newY];
    this.viewport.pan((x - newX) * this.viewport.scale, (y - newY) * this.viewport.scale);
  }

  /** Lay the tree out afresh. The next move of the viewport fills in what is in view. */
  draw() {
    const hadFocus = this.stage.contains(document.activeElement);
    this.shown = new Map();
    for (const waiting = [0]; waiting.length; ) {
      const id = waiting.pop();
      const family = this.folded.has(id) ? [] : this.nodes[id].children;
      this.shown.set(id, family);
      for (const child of [...family].reverse()) waiting.push(child);
    }
    const before = this.selected;
    while (!this.shown.has(this.selected)) this.selected = this.nodes[this.selected].parent;
    this.drawing = new Drawing(this.viewport.world, this.model, this.shown, this);
    this.viewport.size = this.drawing.size;
    this.drawing.update(this.viewport);
    if (hadFocus) this.refocus();
    if (before !== this.selected) this.onSelect(this.selected);
  }

  /** Give the focus back to the chosen node, without the pan that a Tab into the tree brings. */
  refocus() {
    const { x, y } = this.viewport;
    this.drawing.card(this.selected).focus({ preventScroll: true });
    Object.assign(this.viewport, { x, y });
  }

  nodeOf(event) {
    const card = event.target.closest(".node");
    return card && Number(card.dataset.node);
  }

  click(event) {
    if (this.viewport.wasDragged) return;
    const id = this.nodeOf(event);
    if (id !== null) {
      this.select(id);
      if (event.target.closest(".toggle")) this.toggle(id);
    } else if (this.drawing.isSketched) this.show(this.drawing.nearest(this.viewport.pointOf(event)));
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
    this.turnTo(next);
  }
}
