// Draws the heap's boxes on a canvas, callers above callees.  A box's colour is the blend of its
// contexts' colours.

const ROW_HEIGHT = 19;
const ROW_LIMIT = 60; // below the zoomed box; a canvas cannot be as tall as the deepest stack
const CALLER_ROWS = 8;
const LEAST_WIDTH = 1.5;
const GROUP_WIDTH = 100;

const rgb = (colour) => `rgb(${colour.map(Math.round)})`;

class Flame {
  constructor(canvas, heap, onZoom, onPoint) {
    Object.assign(this, { canvas, heap, onZoom, rows: [] });
    canvas.onclick = (event) => this.boxAt(event) && this.zoom(this.boxAt(event));
    canvas.onmousemove = (event) => this.boxAt(event) && onPoint(this.boxAt(event));
    addEventListener("resize", () => this.draw());
  }

  boxAt({ offsetX, offsetY }) {
    return this.rows[Math.floor(offsetY / ROW_HEIGHT)]?.find(({ x, width }) => offsetX >= x && offsetX < x + width)?.box;
  }

  zoom(box) {
    this.focus = box;
    this.draw();
    this.onZoom(box);
  }

  // Boxes come widest first.  The thin ones are gathered into groups, which open when clicked.
  visibleUnder(box, scale) {
    if (box.isGroup && box !== this.focus) return [];
    const boxes = this.heap.boxesUnder(box);
    const visible = [];
    for (let start = 0, end = 0, width = 0; end < boxes.length; ) {
      const own = boxes[end++].weight * scale;
      width += own;
      if (own < LEAST_WIDTH && width < GROUP_WIDTH && end < boxes.length) continue;
      if (width >= LEAST_WIDTH) visible.push(end - start > 1 ? this.heap.group(boxes.slice(start, end)) : boxes[start]);
      [start, width] = [end, 0];
    }
    return visible;
  }

  layOut(width) {
    const callers = [];
    for (let box = this.focus; box; box = box.parent)
      if (callers.length < CALLER_ROWS || !box.parent) callers.unshift(box);
    const rows = callers.map((box) => [{ box, x: 0, width }]);
    const scale = width / this.focus.weight;
    while (rows.length < callers.length + ROW_LIMIT) {
      const row = [];
      for (let { box, x } of rows.at(-1))
        for (const callee of this.visibleUnder(box, scale)) {
          row.push({ box: callee, x, width: callee.weight * scale });
          x += callee.weight * scale;
        }
      if (!row.length) break;
      rows.push(row);
    }
    return rows;
  }

  colourOf({ parts, weight }) {
    if (!weight) return rgb(COLOURS.neither);
    const blend = (channel) => parts.reduce((sum, part, kind) => sum + part * COLOURS[this.heap.kinds[kind]][channel], 0);
    return rgb([0, 1, 2].map((channel) => blend(channel) / weight));
  }

  draw() {
    const { canvas } = this;
    this.rows = this.layOut(canvas.clientWidth);
    canvas.style.height = `${this.rows.length * ROW_HEIGHT}px`;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px ui-monospace, monospace";
    const letterWidth = pen.measureText("m").width;
    this.rows.forEach((row, level) => {
      for (const { box, x, width } of row) {
        pen.globalAlpha = box.depth < this.focus.depth ? 0.5 : 1;
        pen.fillStyle = this.colourOf(box);
        pen.fillRect(x, level * ROW_HEIGHT, width > 3 ? width - 1 : width, ROW_HEIGHT - 1);
        const room = Math.floor((width - 8) / letterWidth);
        if (room < 3) continue;
        pen.fillStyle = "#111";
        const name = brief(box.name, room);
        pen.fillText(name.length > room ? `${name.slice(0, room - 1)}\u2026` : name, x + 4, level * ROW_HEIGHT + 13);
      }
    });
  }
}
