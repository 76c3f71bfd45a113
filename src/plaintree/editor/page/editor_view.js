// The report's tree view, for a tree whose deeper cards the server sends only when they are wanted.

class EditorView extends TreeView {
  draw() {
    for (const { id, children } of this.nodes) {
      if (children.some((child) => !this.nodes[child].card)) this.folded.add(id);
    }
    super.draw();
  }

  /** Do something once the children of these nodes have their cards. */
  withChildrenOf(ids, then) {
    const { nodes } = this;
    const lacking = ids.flatMap((id) => nodes[id].children).filter((id) => !nodes[id].card);
    if (!lacking.length) return then();
    server.ask("looks", { nodes: lacking }).then(({ looks }) => {
      lacking.forEach((id, place) => Object.assign(nodes[id], looks[place]));
      if (nodes === this.nodes) then();
    }, complain);
  }

  toggle(id) {
    this.withChildrenOf([id], () => super.toggle(id));
  }

  step(across, along) {
    this.withChildrenOf(along > 0 ? [this.selected] : [], () => super.step(across, along));
  }

  show(id) {
    this.withChildrenOf(this.ancestors(id), () => super.show(id));
  }

  unfoldLevel() {
    this.withChildrenOf([...this.shown.keys()], () => super.unfoldLevel());
  }

  unfoldAll() {
    const ids = this.nodes.slice(0, MOST_UNFOLDED).map(({ id }) => id);
    this.withChildrenOf(ids, () => super.unfoldAll());
  }
}
