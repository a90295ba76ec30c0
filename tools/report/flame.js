// Draws the heap's boxes on a canvas, callers above callees.  A box's colour is the blend of its
// contexts' colours.

const ROW_HEIGHT = 19;
const ROW_LIMIT = 60; // below the zoomed box; a canvas cannot be as tall as the deepest stack
const CALLER_ROWS = 8;
const LEAST_WIDTH = 0.75;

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

  layOut(width) {
    const callers = [];
    for (let box = this.focus; box; box = box.parent)
      if (callers.length < CALLER_ROWS || !box.parent) callers.unshift(box);
    const rows = callers.map((box) => [{ box, x: 0, width }]);
    const scale = width / this.focus.weight;
    while (rows.length < callers.length + ROW_LIMIT) {
      const row = [];
      for (let { box, x } of rows.at(-1))
        for (const callee of this.heap.boxesUnder(box)) {
          if (callee.weight * scale < LEAST_WIDTH) break;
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
