// Builds the page's elements.  Users' text only ever becomes text nodes.

const PAGE_ROWS = 8;

const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Shows the short text, and the whole one after a click, Enter or Space.
function expandable(tag, whole, short) {
  if (short === whole) return element(tag, {}, whole);
  const made = element(tag, { className: "short", tabIndex: 0, role: "button", ariaExpanded: "false", title: whole }, short);
  const toggle = () => {
    made.ariaExpanded = String(made.ariaExpanded === "false");
    made.textContent = made.ariaExpanded === "true" ? whole : short;
  };
  made.onclick = () => getSelection().isCollapsed && toggle();
  made.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    toggle();
  };
  return made;
}

const functionName = (name, tag = "code") => expandable(tag, name, shortName(name, 48));
const place = (text) => expandable("small", text, shortPlace(text, 36));
const code = (text) => expandable("code", text, shortText(text, 150));
const prose = (text) => expandable("div", text, shortText(text, 170));

const exact = new Intl.NumberFormat("en").format;
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;
const amount = (number) => (number < 1e6 ? exact(number < 10 ? number : Math.round(number)) : compact(number));
const percent = (part, whole) => `${whole ? Math.floor((1000 * part) / whole + 1e-6) / 10 : 0}%`;
const times = (ratio) => `${ratio.toFixed(2)}\u00d7`;

// A figure that nothing measured or counted.
const figure = (text, isGuess) => (isGuess ? element("span", { className: "guess", title: "Guessed from the code" }, `~${text}`) : text);

const naturalOrder = new Intl.Collator("en", { numeric: true }).compare;
const compare = (a, b) => (typeof a === "string" ? naturalOrder(a, b) : a - b);

// A sortable table that shows its rows a page at a time.  A column has a `title`, a `key` to sort
// by, and optionally a `cell` that draws it, given the row and those shown, and a `style`.  Numbers
// of 0 were not estimated.  The third click on a title brings back the first ranking.
class Table {
  constructor(parent, columns, rank) {
    Object.assign(this, { columns, rank, sorted: null, rows: [] });
    this.headings = columns.map((column) =>
      element("th", { className: column.style ?? "" }, element("button", { onclick: () => this.sortBy(column) }, column.title)),
    );
    this.body = element("tbody", {});
    this.table = element("table", {}, element("thead", {}, element("tr", {}, ...this.headings)), this.body);
    this.count = element("span", {});
    this.more = element("button", { className: "more", onclick: () => this.showMore() }, "Show more");
    parent.append(this.table, element("p", {}, this.count, this.more));
  }

  sortBy(column) {
    const first = column.style === "number" ? -1 : 1;
    const sign = this.sorted?.column === column ? -this.sorted.sign : first;
    this.sorted = this.sorted?.column === column && sign === first ? null : { column, sign };
    this.show(this.given);
  }

  show(rows) {
    const key = this.sorted?.column.key ?? this.rank;
    const sign = this.sorted?.sign ?? -1;
    this.given = rows;
    this.rows = rows
      .map((row) => [key(row), row])
      .sort(([a], [b]) => sign * compare(a, b))
      .map(([, row]) => row);
    this.limit = PAGE_ROWS;
    this.draw();
  }

  // The keyboard goes on from the first new row.
  showMore() {
    const first = this.limit;
    this.limit *= 5;
    this.draw();
    Object.assign(this.body.rows[first], { tabIndex: -1 }).focus();
  }

  cell(column, row, shown) {
    const value = column.cell ? null : column.key(row);
    const parts = column.cell?.(row, shown) ?? [column.style === "number" ? (value ? amount(value) : "\u2013") : prose(value)];
    return element("td", { className: column.style ?? "" }, ...parts);
  }

  draw() {
    const shown = this.rows.slice(0, this.limit);
    this.body.replaceChildren(...shown.map((row) => element("tr", {}, ...this.columns.map((column) => this.cell(column, row, shown)))));
    this.headings.forEach((heading, i) => {
      heading.ariaSort = this.sorted?.column !== this.columns[i] ? "none" : this.sorted.sign < 0 ? "descending" : "ascending";
    });
    this.table.hidden = !shown.length;
    this.more.hidden = shown.length === this.rows.length;
    this.count.textContent = !shown.length ? "None." : this.more.hidden ? "" : `${exact(shown.length)} of ${exact(this.rows.length)} `;
  }
}
