// One column's split, opened to be tried out: its chart, its cut or groups, and their counts.

class Bench {
  /** `where` names the node and the column; `column` is the server's description of it there. */
  constructor(where, column) {
    Object.assign(this, { where, column });
    this.follow = latestOnly(() => this.preview());
    this.control = new (column.levels ? GroupsControl : CutControl)(column, this.follow);
    this.chart = new ColumnChart(column.chart, LARGE_CHART);
    if (column.stops.length) {
      this.chart.makeSlider(column.name, column.stops, (stop) => {
        this.control.moveTo(stop);
        this.follow();
      });
    }
    this.problem = html("p", { class: "problem", id: "bench-problem", role: "alert" });
    this.branches = html("div", { class: "branches-table" });
    this.gain = html("span", { class: "note", role: "status" });
    const best = html("button", { type: "button" }, "Best");
    best.addEventListener("click", () => {
      this.control.value = column.best;
      this.follow();
    });
    const apply = html("button", { class: "primary" }, column.verb);
    const line = (...parts) => html("div", { class: "line" }, parts);
    this.element = html(
      "form",
      { class: "bench", autocomplete: "off", novalidate: "" },
      this.chart.element,
      html("p", { class: "note" }, column.chart.caption),
      column.levels && this.control.element,
      line(column.levels ? null : this.control.element, this.gain, html("span", { class: "group" }, best, apply), this.problem),
      this.branches,
      html("p", { class: "note" }, column.effect),
    );
    this.element.addEventListener("submit", (event) => {
      event.preventDefault();
      edit("split", { ...where, at: this.control.value }, this.problem);
    });
    this.chart.element.addEventListener("keydown", ({ key }) => key === "Enter" && this.element.requestSubmit());
    this.control.value = column.at;
    this.show(column.preview);
  }

  async preview() {
    const at = this.control.value;
    const isCurrent = () => this.element.isConnected && String(at) === String(this.control.value);
    try {
      const preview = await server.ask("preview", { ...this.where, at });
      // During a drag the counts may lag a step, but the handle stays under the pointer.
      this.show(preview, isCurrent());
    } catch (refusal) {
      if (!isCurrent()) return;
      this.branches.style.opacity = 0.4;
      complain(refusal, this.problem);
    }
  }

  show({ cuts, gain, branches, summary }, movesHandle = true) {
    if (movesHandle) this.chart.markCuts(cuts);
    this.chart.describe(summary);
    this.gain.textContent = `Gain ${gain}`;
    this.branches.style.opacity = 1;
    this.branches.replaceChildren(figureTable(branches));
    showProblem(this.problem, "");
  }
}
