// Draws the heap's boxes on a canvas, callers above callees.  A box's colour is the blend of its
// contexts' colours.  A cell is what is drawn: one box, or a chain of calls that does not branch.

const ROW_HEIGHT = 19;
const ROW_LIMIT = 60; // below the zoomed box; a canvas cannot be as tall as the deepest stack
const CALLER_ROWS = 8;
const LEAST_WIDTH = 1.5;
const GROUP_WIDTH = 100;
const LEAST_CHAIN = 3;

const rgb = (colour) => `rgb(${colour.map(Math.round)})`;

// As many of the last names as fit, after the first.
function chainLabel(chain, room) {
  const names = chain.map((box) => shortName(box.name, chain.length > 1 ? 32 : room));
  for (let skipped = 0; skipped < names.length - 1; skipped++) {
    const label = [names[0], ...(skipped ? [`${skipped} more`] : []), ...names.slice(1 + skipped)].join(" \u2192 ");
    if (label.length <= room) return label;
  }
  const last = shortName(chain.at(-1).name, room);
  return cutEnd(last.length > room ? last.replace(`${ELLIPSIS}::`, "") : last, room);
}

class Flame {
  // `describe` gives a chain's text, which goes into the tooltip and the detail line.
  constructor(canvas, heap, onZoom, describe) {
    Object.assign(this, { canvas, heap, onZoom, describe, rows: [] });
    canvas.onclick = (event) => this.cellAt(event) && this.zoom(this.cellAt(event).box);
    canvas.onmousemove = (event) => this.hover(event);
    canvas.onmouseleave = () => this.hover(null);
    canvas.onkeydown = (event) => this.press(event);
    canvas.onfocus = canvas.onblur = () => this.paint();
    addEventListener("resize", () => this.focus && this.draw());
  }

  cellAt({ offsetX, offsetY }) {
    return this.rows[Math.floor(offsetY / ROW_HEIGHT)]?.find(({ x, width }) => offsetX >= x && offsetX < x + width);
  }

  tell({ chain }) {
    byId("detail").replaceChildren(...this.describe(chain));
  }

  hover(event) {
    const [tooltip, cell] = [byId("tooltip"), event && this.cellAt(event)];
    this.tell(cell ?? this.cursor);
    tooltip.hidden = !cell;
    if (!cell) return;
    tooltip.replaceChildren(...this.describe(cell.chain));
    tooltip.style.left = `${Math.max(0, Math.min(event.clientX + 12, this.canvas.clientWidth - tooltip.offsetWidth))}px`;
    const isLow = event.clientY + 18 + tooltip.offsetHeight > innerHeight;
    tooltip.style.top = `${event.clientY + (isLow ? -8 - tooltip.offsetHeight : 18)}px`;
  }

  press(event) {
    const { level, x, width, box } = this.cursor;
    const row = this.rows[level];
    const move = (cell) => {
      this.cursor = cell ?? this.cursor;
      this.tell(this.cursor);
      this.paint();
    };
    const action = {
      ArrowLeft: () => move(row[row.indexOf(this.cursor) - 1]),
      ArrowRight: () => move(row[row.indexOf(this.cursor) + 1]),
      ArrowUp: () => move(this.rows[level - 1]?.findLast((cell) => cell.x <= x + width / 2)),
      ArrowDown: () => move(this.rows[level + 1]?.find((cell) => cell.x + cell.width / 2 > x && cell.x + cell.width / 2 < x + width)),
      Enter: () => this.zoom(box),
      Escape: () => this.zoom(this.rows[0][0].box),
    }[event.key];
    if (!action || event.altKey) return;
    event.preventDefault();
    action();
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

  // The box and the calls that follow it with no branch wide enough to draw; just the box if they
  // are few.  With a `path`, the chain stays on that.
  chainFrom(box, scale, path) {
    const chain = [box];
    while (box.parent && !box.isGroup) {
      const [widest] = this.heap.boxesUnder(box);
      if (!widest || widest.context || (path && !path.includes(widest))) break;
      if (widest.weight * scale < LEAST_WIDTH || (box.weight - widest.weight) * scale >= LEAST_WIDTH) break;
      chain.push((box = widest));
    }
    return chain.length >= LEAST_CHAIN ? chain : [chain[0]];
  }

  callerChains(width) {
    const path = [];
    for (let box = this.focus; box; box = box.parent) path.unshift(box);
    const chains = [];
    for (let at = 0; at < path.length; at += chains.at(-1).length) chains.push(this.chainFrom(path[at], width / path[at].weight, path));
    return [chains[0], ...chains.slice(1).slice(-CALLER_ROWS)];
  }

  layOut(width) {
    const cell = (chain, level, x, width) => ({ chain, box: chain.at(-1), level, x, width });
    const rows = this.callerChains(width).map((chain, level) => [cell(chain, level, 0, width)]);
    const scale = width / this.focus.weight;
    this.cursor = rows.at(-1)[0];
    this.focusLevel = this.cursor.level;
    while (rows.length <= this.focusLevel + ROW_LIMIT) {
      const row = [];
      for (let { box, x } of rows.at(-1))
        for (const callee of this.visibleUnder(box, scale)) {
          row.push(cell(this.chainFrom(callee, scale), rows.length, x, callee.weight * scale));
          x += callee.weight * scale;
        }
      if (!row.length) break;
      rows.push(row);
    }
    return rows;
  }

  // The callers of the zoomed box are paler, and still light enough for dark letters.
  colourOf({ box: { parts, weight }, level }) {
    const blend = (channel) => parts.reduce((sum, part, kind) => sum + part * COLOURS[this.heap.kinds[kind]][channel], 0);
    const colour = weight ? [0, 1, 2].map((channel) => blend(channel) / weight) : COLOURS.neither;
    return rgb(level < this.focusLevel ? colour.map((channel) => (channel + 235) / 2) : colour);
  }

  draw() {
    this.rows = this.layOut(this.canvas.clientWidth);
    this.canvas.style.height = `${this.rows.length * ROW_HEIGHT}px`;
    this.hover(null);
    this.paint();
  }

  paint() {
    const { canvas, cursor } = this;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px ui-monospace, monospace";
    const letterWidth = pen.measureText("m").width;
    for (const cell of this.rows.flat()) {
      const { chain, level, x, width } = cell;
      pen.fillStyle = this.colourOf(cell);
      pen.fillRect(x, level * ROW_HEIGHT, width > 3 ? width - 1 : width, ROW_HEIGHT - 1);
      const room = Math.floor((width - 8) / letterWidth);
      pen.fillStyle = "#111";
      if (room >= 3) pen.fillText(chainLabel(chain, room), x + 4, level * ROW_HEIGHT + 13);
    }
    pen.lineWidth = 2;
    if (canvas.matches(":focus-visible")) pen.strokeRect(cursor.x + 1, cursor.level * ROW_HEIGHT + 1, cursor.width - 3, ROW_HEIGHT - 3);
  }
}
