// The chart of a column at a node. The server gives places as shares of its width.

const SMALL_CHART = { width: 130, height: 32, left: 0, top: 0, below: 0 };
const LARGE_CHART = { width: 436, height: 84, left: 48, top: 10, below: 18 };

class ColumnChart {
  /** `span` is of the upright axis. Small charts share one, so that a weak column looks flat. */
  constructor(chart, size, span = chart.span) {
    const { width, height, left, top, below } = size;
    Object.assign(this, { size, isLarge: size === LARGE_CHART });
    this.x = (share) => left + share * (width - left);
    this.y = (share) => top + (1 - share) * height;
    this.height = (figure) => Math.min(Math.max((figure - span[0]) / (span[1] - span[0] || 1), 0), 1);
    this.cuts = svg("g");
    const viewBox = `0 0 ${width} ${top + height + below}`;
    const bars = chart.bars.map((each) => this.drawBar(each));
    this.element = svg("svg", { class: "chart", viewBox }, bars, this.isLarge && this.drawAxes(chart), this.cuts);
  }

  drawBar({ start, end, parts, title }) {
    const room = this.x(end) - this.x(start);
    const across = { x: this.x(start), width: Math.max(room - 0.7, room / 2) };
    const box = (low, high, fill) => svg("rect", { ...across, y: this.y(high), height: this.y(low) - this.y(high), fill });
    const boxes = parts.map(([low, high, fill]) => box(this.height(low), this.height(high), fill));
    return svg("g", {}, title && svg("title", {}, title), box(0, 1, "#f1f3f6"), boxes);
  }

  drawAxes({ level, ends: [lowest, highest], ticks }) {
    const label = (x, y, anchor, text) => svg("text", { x, y, "text-anchor": anchor }, text);
    const axes = [label(this.x(0) - 5, this.y(1) + 8, "end", highest), label(this.x(0) - 5, this.y(0), "end", lowest)];
    if (level !== null) axes.push(svg("path", { class: "level", d: `M${this.x(0)} ${this.y(this.height(level))}H${this.x(1)}` }));
    let free = 0;
    for (const [place, text] of ticks) {
      const half = 3.2 * text.length;
      const x = Math.min(this.x(place), this.size.width - half);
      if (x - half < free) continue;
      axes.push(label(x, this.y(0) + 14, "middle", text));
      free = x + half + 8;
    }
    return svg("g", {}, axes);
  }

  markCuts(places) {
    const lines = places.map((place) => svg("path", { class: "cut", d: `M${this.x(place)} ${this.y(1)}V${this.y(0)}` }));
    if (this.isLarge && places.length === 1) {
      lines.push(svg("circle", { class: "handle", cx: this.x(places[0]), cy: this.y(1) - 2, r: 7 }));
    }
    this.cuts.replaceChildren(...lines);
    this.place = places[0] ?? 0;
  }

  /** Let the cut be dragged, or moved by keys, among `stops`. `onMove` gets the stop's index. */
  makeSlider(name, stops, onMove) {
    const { element } = this;
    const range = { "aria-valuemin": 0, "aria-valuemax": 100 };
    filled(element, { role: "slider", tabindex: 0, "aria-label": `Cut on ${name}`, ...range }, []);
    const move = (index) => {
      this.markCuts([stops[index].place]);
      onMove(index);
    };
    const drag = ({ clientX }) => {
      const { left, width } = element.getBoundingClientRect();
      const away = ({ place }) => Math.abs(left + (this.x(place) * width) / this.size.width - clientX);
      move(stops.reduce((best, stop, index) => (away(stop) < away(stops[best]) ? index : best), 0));
    };
    element.addEventListener("pointerdown", (event) => {
      element.setPointerCapture(event.pointerId);
      drag(event);
    });
    element.addEventListener("pointermove", (event) => element.hasPointerCapture(event.pointerId) && drag(event));
    element.addEventListener("keydown", (event) => {
      const steps = { ArrowLeft: -1, ArrowRight: 1, PageDown: -10, PageUp: 10, Home: -Infinity, End: Infinity }[event.key];
      if (!steps) return;
      event.preventDefault();
      // A cut that was typed may lie between two stops.
      const count = (isBefore) => stops.filter(({ place }) => isBefore(place)).length;
      const from = steps > 0 ? count((place) => place <= this.place + 1e-9) - 1 : count((place) => place < this.place - 1e-9);
      move(Math.min(Math.max(from + steps, 0), stops.length - 1));
    });
  }

  describe(text) {
    filled(this.element, { "aria-valuenow": Math.round(100 * this.place), "aria-valuetext": text }, []);
  }
}
