// Pan and zoom, by mouse, touch or call.

const MOST_ZOOM = 4;
const DRAG_PIXELS = 4;
const KEPT_IN_VIEW = 120; // Pixels of the tree that panning cannot push off the stage.

class Viewport {
  /** `onMove` hears of every change, and `onRelease` of the end of a drag. */
  constructor(stage, world, { onMove, onRelease }) {
    Object.assign(this, { stage, world, onMove, x: 0, y: 0, scale: 1, size: [1, 1] });
    this.pointers = new Map();
    this.travelled = 0;
    this.measure();
    stage.addEventListener("pointerdown", (event) => this.press(event));
    addEventListener("pointermove", (event) => this.drag(event));
    for (const name of ["pointerup", "pointercancel"]) {
      addEventListener(name, (event) => this.pointers.delete(event.pointerId) && onRelease());
    }
    stage.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
  }

  /** The stage's size is kept, because asking for it during a drag forces a layout. */
  measure() {
    ({ width: this.width, height: this.height } = this.stage.getBoundingClientRect());
    this.edge = this.width < 500 ? 10 : 28;
  }

  get wasDragged() {
    return this.travelled > DRAG_PIXELS;
  }

  /** The part of the tree that the stage shows, as a box: left, top, width, height. */
  get window() {
    return [-this.x, -this.y, this.width, this.height].map((length) => length / this.scale);
  }

  get fittingScale() {
    return Math.min(this.scaleFor(this.size), 1.3);
  }

  scaleFor([width, height]) {
    return Math.min((this.width - 2 * this.edge) / width, (this.height - 2 * this.edge) / height);
  }

  /** Where in the tree a pointer is. */
  pointOf({ clientX, clientY }) {
    const { left, top } = this.stage.getBoundingClientRect();
    return [(clientX - left - this.x) / this.scale, (clientY - top - this.y) / this.scale];
  }

  pan(x, y) {
    const held = (start, length, room) => {
      const kept = Math.min(KEPT_IN_VIEW, length * this.scale);
      return Math.min(Math.max(start, kept - length * this.scale), room - kept);
    };
    this.x = held(this.x + x, this.size[0], this.width);
    this.y = held(this.y + y, this.size[1], this.height);
    this.world.setAttribute("transform", `translate(${this.x} ${this.y}) scale(${this.scale})`);
    this.onMove();
  }

  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const least = Math.min(this.fittingScale / 2, this.scale);
    const change = Math.min(Math.max(this.scale * factor, least), MOST_ZOOM) / this.scale;
    this.scale *= change;
    this.pan((x - this.x) * (1 - change), (y - this.y) * (1 - change));
  }

  /** Show the whole tree, or as much as fits at the scale `least`. */
  fit(least = 0) {
    this.centre([0, 0, ...this.size], Math.max(this.fittingScale, least));
  }

  centre([left, top, width, height], scale = this.scale) {
    this.scale = scale;
    this.x = this.width / 2 - (left + width / 2) * scale;
    this.y = this.height / 2 - (top + height / 2) * scale;
    this.pan(0, 0);
  }

  /** Leave no part of the stage empty while the tree runs off its other side. */
  fill() {
    const shift = (start, length, room) => {
      const spare = room - length * this.scale;
      if (spare >= 2 * this.edge) return spare / 2 - start;
      return Math.min(Math.max(start, spare - this.edge), this.edge) - start;
    };
    this.pan(shift(this.x, this.size[0], this.width), shift(this.y, this.size[1], this.height));
  }

  /** Pan just enough to bring a box of the tree into view. */
  reveal([left, top, width, height]) {
    const shift = (start, length, room) =>
      Math.max(Math.min(0, room - this.edge - start - length * this.scale), this.edge - start);
    this.pan(
      shift(this.x + left * this.scale, width, this.width),
      shift(this.y + top * this.scale, height, this.height),
    );
  }

  press(event) {
    if (event.button !== 0) return;
    if (!this.pointers.size) this.travelled = 0;
    this.pointers.set(event.pointerId, [event.clientX, event.clientY]);
  }

  drag({ pointerId, clientX, clientY }) {
    if (!this.pointers.has(pointerId)) return;
    const [x, y] = this.pointers.get(pointerId);
    const other = [...this.pointers].find(([id]) => id !== pointerId)?.[1];
    this.pointers.set(pointerId, [clientX, clientY]);
    this.travelled += Math.hypot(clientX - x, clientY - y);
    this.pan((clientX - x) / this.pointers.size, (clientY - y) / this.pointers.size);
    if (!other) return;
    const apart = (fromX, fromY) => Math.hypot(fromX - other[0], fromY - other[1]) || 1;
    const { left, top } = this.stage.getBoundingClientRect();
    const between = [(clientX + other[0]) / 2 - left, (clientY + other[1]) / 2 - top];
    this.zoom(apart(clientX, clientY) / apart(x, y), ...between);
  }

  wheel(event) {
    // Until the reader turns to the tree, the wheel goes on scrolling the page.
    if (!event.ctrlKey && !this.stage.matches(":focus-within")) return;
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    const { left, top } = this.stage.getBoundingClientRect();
    const factor = Math.exp(-Math.min(Math.max(pixels, -40), 40) / 200);
    this.zoom(factor, event.clientX - left, event.clientY - top);
  }
}
