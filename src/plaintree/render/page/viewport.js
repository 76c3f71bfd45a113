// Pan and zoom, by mouse, touch or call.

const MOST_ZOOM = 4;
const DRAG_PIXELS = 4;
const EDGE = 28;

class Viewport {
  constructor(stage, world) {
    Object.assign(this, { stage, world, x: 0, y: 0, scale: 1, size: [1, 1] });
    this.pointers = new Map();
    this.travelled = 0;
    stage.addEventListener("pointerdown", (event) => this.press(event));
    addEventListener("pointermove", (event) => this.drag(event));
    for (const name of ["pointerup", "pointercancel"]) {
      addEventListener(name, (event) => this.pointers.delete(event.pointerId));
    }
    stage.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
  }

  get wasDragged() {
    return this.travelled > DRAG_PIXELS;
  }

  get frame() {
    return this.stage.getBoundingClientRect();
  }

  get fittingScale() {
    const { width, height } = this.frame;
    return Math.min((width - 2 * EDGE) / this.size[0], (height - 2 * EDGE) / this.size[1], 1.3);
  }

  pan(x, y) {
    this.x += x;
    this.y += y;
    this.world.setAttribute("transform", `translate(${this.x} ${this.y}) scale(${this.scale})`);
  }

  zoom(factor, x = this.frame.width / 2, y = this.frame.height / 2) {
    const least = Math.min(this.fittingScale / 2, this.scale);
    const change = Math.min(Math.max(this.scale * factor, least), MOST_ZOOM) / this.scale;
    this.scale *= change;
    this.pan((x - this.x) * (1 - change), (y - this.y) * (1 - change));
  }

  /** Show the whole tree, or as much as fits at the scale `least`. */
  fit(least = 0) {
    const { width, height } = this.frame;
    this.scale = Math.max(this.fittingScale, least);
    this.x = (width - this.size[0] * this.scale) / 2;
    this.y = (height - this.size[1] * this.scale) / 2;
    this.pan(0, 0);
  }

  /** Pan just enough to bring a box of the tree into view. */
  reveal(left, top, width, height) {
    const shift = (start, length, room) =>
      Math.max(Math.min(0, room - EDGE - start - length * this.scale), EDGE - start);
    this.pan(
      shift(this.x + left * this.scale, width, this.frame.width),
      shift(this.y + top * this.scale, height, this.frame.height),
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
    if (!other) return this.pan(clientX - x, clientY - y);
    const apart = (fromX, fromY) => Math.hypot(fromX - other[0], fromY - other[1]) || 1;
    const { left, top } = this.frame;
    this.zoom(apart(clientX, clientY) / apart(x, y), other[0] - left, other[1] - top);
  }

  wheel(event) {
    // Until the reader turns to the tree, the wheel goes on scrolling the page.
    if (!event.ctrlKey && !this.stage.matches(":focus-within")) return;
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    const { left, top } = this.frame;
    const factor = Math.exp(-Math.min(Math.max(pixels, -40), 40) / 200);
    this.zoom(factor, event.clientX - left, event.clientY - top);
  }
}
