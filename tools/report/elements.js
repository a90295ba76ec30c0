// Builds the page's elements.  Users' text only ever becomes text nodes.

const PAGE_ROWS = 8;

const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Drops C++ template arguments, innermost first, until the text is short enough or has none.
function brief(text, room) {
  for (let longer; text.length > room && text !== longer; )
    [longer, text] = [text, text.replace(/(?<=\w)<[^<>]*>/g, "\u2039\u2026\u203a")];
  return text;
}

// Long text is shortened, until it is clicked.
function expandable(tag, text) {
  const made = element(tag, { className: "short" }, brief(text, 90));
  made.onclick = () => {
    made.className = "";
    if (made.textContent !== text) made.textContent = text;
  };
  return made;
}

const code = (text) => expandable("code", text);
const small = (text) => expandable("small", text);
const prose = (text) => expandable("div", text);

const exact = new Intl.NumberFormat("en").format;
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;
const amount = (number) => (number < 1e6 ? exact(number < 10 ? number : Math.round(number)) : compact(number));
const percent = (part, whole) => `${whole ? Math.floor((1000 * part) / whole + 1e-6) / 10 : 0}%`;

// A sortable table that shows its rows a page at a time.  A column has a `title`, a `key` to sort
// by, and optionally a `cell` that draws it and a `style`.  Numbers of 0 were not estimated.
class Table {
  constructor(parent, columns, order) {
    Object.assign(this, { columns, order, sign: -1, rows: [], limit: PAGE_ROWS });
    this.holder = parent.appendChild(element("div", {}));
  }

  show(rows) {
    const { order, sign } = this;
    this.rows = rows
      .map((row) => [order(row), row])
      .sort(([a], [b]) => sign * (a < b ? -1 : a > b ? 1 : 0))
      .map(([, row]) => row);
    this.limit = PAGE_ROWS;
    this.draw();
  }

  heading(column) {
    const isSorted = this.order === column.key;
    const sort = () => {
      this.sign = isSorted ? -this.sign : column.style === "number" ? -1 : 1;
      this.order = column.key;
      this.show(this.rows);
    };
    const ariaSort = !isSorted ? "none" : this.sign < 0 ? "descending" : "ascending";
    return element("th", { className: column.style ?? "", ariaSort }, element("button", { onclick: sort }, column.title));
  }

  cell(column, row) {
    const value = column.key(row);
    const plain = column.style === "number" ? (value ? amount(value) : "\u2013") : prose(value);
    return element("td", { className: column.style ?? "" }, ...(column.cell?.(row) ?? [plain]));
  }

  draw() {
    if (!this.rows.length) return this.holder.replaceChildren(element("p", {}, "None."));
    const body = element("tbody", {});
    for (const row of this.rows.slice(0, this.limit))
      body.append(element("tr", {}, ...this.columns.map((column) => this.cell(column, row))));
    const head = element("thead", {}, element("tr", {}, ...this.columns.map((column) => this.heading(column))));
    this.holder.replaceChildren(element("table", {}, head, body));
    if (this.rows.length <= this.limit) return;
    const more = () => {
      this.limit *= 5;
      this.draw();
    };
    const count = `${exact(this.limit)} of ${exact(this.rows.length)} `;
    this.holder.append(element("p", {}, count, element("button", { onclick: more }, "Show more")));
  }
}
