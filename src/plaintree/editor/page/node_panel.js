// The chosen node: its figures, and every column's best split there.

const FEWEST_COLUMNS_TO_SEARCH = 9;

class NodePanel {
  constructor() {
    this.show = latestOnly((id) => this.load(id).catch(complain));
    // In a wide table, the charts further down are fetched as they come into view.
    this.watcher = new IntersectionObserver((entries) => {
      for (const { target, isIntersecting } of entries) if (isIntersecting) target.fillIn();
    });
    byId("find").addEventListener("input", () => this.filter());
  }

  async load(id) {
    byId("node").setAttribute("aria-busy", true);
    const node = await server.ask("node", { node: id });
    this.watcher.disconnect();
    this.opened = null;
    byId("about").replaceChildren(
      html("p", { class: "headline" }, node.title),
      html("p", { class: "note" }, node.rule),
      figureTable(node.figures),
    );
    byId("collapse").disabled = node.isLeaf;
    showProblem(byId("grow-problem"), "");
    const ends = node.candidates.flatMap(({ chart }) => chart?.span ?? []);
    this.span = [Math.min(...ends), Math.max(...ends)];
    const items = node.candidates.map((candidate) => this.drawCandidate(id, candidate));
    byId("candidates").replaceChildren(...items);
    byId("candidate-note").textContent = node.note;
    byId("find").hidden = items.length < FEWEST_COLUMNS_TO_SEARCH;
    this.filter();
    byId("node").scrollTop = 0;
    byId("node").dataset.shows = `${node.version}:${id}`;
    byId("node").setAttribute("aria-busy", false);
  }

  filter() {
    const wanted = byId("find").hidden ? "" : byId("find").value.trim().toLowerCase();
    for (const item of byId("candidates").children) item.hidden = !item.dataset.name.toLowerCase().includes(wanted);
  }

  drawCandidate(node, { column, name, summary, gain, length, inUse, chart, cuts }) {
    const where = { version: server.version, node, column };
    const holder = html("span", { "aria-hidden": true });
    const draw = (given, places) => {
      const small = new ColumnChart(given, SMALL_CHART, this.span);
      small.markCuts(places);
      holder.replaceChildren(small.element);
    };
    holder.fillIn = () => {
      this.watcher.unobserve(holder);
      server.ask("chart", where).then((found) => draw(found.chart, found.cuts), complain);
    };
    if (chart) draw(chart, cuts);
    else this.watcher.observe(holder);
    const button = html(
      "button",
      { class: "candidate", "aria-expanded": false },
      html("span", {}, html("b", {}, name), inUse && html("span", { class: "in-use" }, "in use"), html("small", {}, summary)),
      holder,
      html("span", { class: "gain" }, gain, bar(length, "var(--accent)")),
    );
    button.addEventListener("click", () => this.open(button, where).catch(complain));
    return html("li", { "data-name": name }, button);
  }

  async open(button, where) {
    const before = this.opened;
    this.opened = before === button ? null : button;
    const column = this.opened && (await server.ask("column", where));
    if (column && this.opened !== button) return;
    for (const bench of byId("candidates").querySelectorAll(".bench")) {
      bench.previousSibling.setAttribute("aria-expanded", false);
      bench.remove();
    }
    if (!column) return;
    button.setAttribute("aria-expanded", true);
    button.after(new Bench(where, column).element);
    button.parentNode.scrollIntoView({ block: "nearest" });
  }
}
