// The two ways to say where a split goes. Each has an `element`, a `value`, and `moveTo` a stop.

const MOST_RADIO_BUTTONS = 4;
const MOST_LEVELS_LISTED = 300;

/** A field for a cut, which the server reads. */
class CutControl {
  constructor({ stops }, onChange) {
    this.stops = stops;
    this.field = html("input", { class: "cut-field", spellcheck: false, "aria-describedby": "bench-problem" });
    this.field.addEventListener("input", onChange);
    this.element = html("label", {}, "Cut at", this.field);
  }

  get value() {
    return this.field.value;
  }

  set value(text) {
    this.field.value = text;
  }

  moveTo(stop) {
    this.value = this.stops[stop].text;
  }
}

/** A branch for each level. The value lists them in the order of `levels`. */
class GroupsControl {
  constructor({ levels, headers }, onChange) {
    Object.assign(this, { levels, headers });
    this.element = html("div", { class: "groups" });
    this.element.addEventListener("change", ({ target }) => {
      this.branches[target.dataset.level] = Number(target.value) - 1;
      onChange();
    });
  }

  get value() {
    return [...this.branches];
  }

  set value(branches) {
    this.branches = [...branches];
    // One more than is in use lets a level have a branch of its own.
    const choices = Math.min(branches.reduce((most, branch) => Math.max(most, branch), 1) + 2, branches.length);
    const bySize = [...this.levels.keys()].sort((a, b) => this.levels[b].rows - this.levels[a].rows);
    const listed = bySize.slice(0, MOST_LEVELS_LISTED).sort((a, b) => a - b);
    const rows = listed.map((level) => [...this.levels[level].cells, this.chooser(level, choices)]);
    const others = bySize.length - listed.length;
    const note = others > 0 && `The ${amount(others)} smallest levels are not listed; they follow the cut in the chart.`;
    this.element.replaceChildren(table([...this.headers, "Branch"], rows), html("p", { class: "note" }, note));
  }

  moveTo(stop) {
    // The left of the chart keeps its branch, since a subtree may hang on it.
    const left = Math.min(this.branches[0], 1);
    this.value = this.levels.map((_, level) => (level > stop ? 1 - left : left));
  }

  chooser(level, choices) {
    const shared = { "data-level": level, name: `level-${level}` };
    const name = `Branch of ${this.levels[level].cells[0]}`;
    if (choices > MOST_RADIO_BUTTONS) {
      return html("input", { type: "number", min: 1, value: this.branches[level] + 1, "aria-label": name, ...shared });
    }
    const radio = (_, branch) => {
      const checked = branch === this.branches[level] ? "" : null;
      return html("label", {}, html("input", { type: "radio", value: branch + 1, checked, ...shared }), `${branch + 1}`);
    };
    return html("span", { role: "radiogroup", "aria-label": name }, Array.from({ length: choices }, radio));
  }
}
