// The tables of clones, misses and other changes.

const placeOf = (remark) => `${remark.file}:${remark.line}`;
const share = (part) => (part > 0 && part < 0.001 ? "<0.1%" : `${(100 * part).toFixed(1)}%`);

// The cause gets its own line, so that long names before it cannot push it out of sight.
function sentences(text) {
  const [, subject, cause] = text.match(/^(.*?(?:,(?= because )|bytes\):)) (.*)$/s) ?? [];
  return cause ? [prose(subject), prose(cause)] : [prose(text)];
}

function savingCell(remark) {
  const total = remark.share ? (remark.benefit ? "" : "\u2264") + share(remark.share) : "\u2013";
  return [figure(total, remark.share && remark.isGuess), element("small", {}, remark.benefit ? `${amount(remark.benefit)} a call` : "")];
}

const COLUMNS = {
  owner: { title: "Function", key: (remark) => remark.name, cell: (remark) => [functionName(remark.name), place(placeOf(remark))], style: "name" },
  constants: {
    title: "Made for",
    key: (remark) => remark.text,
    cell: (remark) => [code(remark.text), expandable("small", remark.symbol, remark.symbol.replace(/^(.{24}).{8,}(.{24})$/, `$1${ELLIPSIS}$2`))],
  },
  source: {
    title: "Source",
    key: placeOf,
    cell: (remark) => [code(remark.source), place(placeOf(remark)), functionName(remark.name, "small")],
    style: "name",
  },
  reason: { title: "Reason", key: (remark) => remark.text, cell: (remark) => sentences(remark.text) },
  remedy: { title: "What would unlock it", key: (remark) => remark.remedy || "Nothing that Ramet knows of." },
  saving: { title: "Saves", key: (remark) => remark.share, cell: savingCell, style: "number" },
  time: { title: "Run time", key: (remark) => remark.share, cell: (remark) => [figure(share(remark.share), remark.isGuess)], style: "number" },
  calls: { title: "Calls", key: (remark) => remark.calls, cell: (remark) => [remark.calls ? figure(amount(remark.calls), remark.hasGuessedCalls) : "\u2013"], style: "number" },
  size: { title: "Size", key: (remark) => remark.size, style: "number" },
  bytes: { title: "Bytes", key: (remark) => remark.benefit, style: "number" },
};

function searchedText(remark) {
  const { name, symbol, text, remedy, source } = remark;
  const figures = [share(remark.share), ...[remark.benefit, remark.calls, remark.size].map(amount)];
  return (remark.searched ??= [name, symbol, placeOf(remark), text, COLUMNS.remedy.key(remark), source, ...figures].join(" ").toLowerCase());
}

// `onShow` hears how many rows the search found, and for how many words.
function addTable(parent, remarks, columns, onShow) {
  const table = new Table(parent, columns, (remark) => -remark.rank);
  views.push((words) => {
    const found = remarks.filter((remark) => words.every((word) => searchedText(remark).includes(word)));
    table.show(found);
    onShow?.(found.length, words.length);
  });
}

function addSection(section, belongs, columns, isOptional) {
  const remarks = data.remarks.filter(belongs);
  byId(section).hidden = !data.hasBuild || (isOptional && !remarks.length);
  addTable(byId(section), remarks, columns);
  return remarks.length;
}

// A search opens the fold for what it finds there.
function addMinorMisses(remarks, columns) {
  const title = element("summary", {});
  const fold = byId("misses").appendChild(element("details", { id: "minor" }, title));
  addTable(fold, remarks, columns, (found, words) => {
    title.textContent = `${exact(found)} too small to matter, each under ${share(data.minorShare)} of the run time`;
    Object.assign(fold, { hidden: !found, open: words > 0 });
  });
}

function showRemarks() {
  data.remarks.forEach((remark, rank) => (remark.rank = rank));
  const { owner, constants, source, reason, remedy, saving, time, calls, size, bytes } = COLUMNS;
  const isMiss = (remark, isHeap) => remark.kind === "miss" && (remark.pass === "contexts") === isHeap;
  const missColumns = [source, reason, remedy, saving, size];

  const clones = addSection("clones", (remark) => remark.kind === "clone", [owner, constants, saving, calls, size]);
  addSection("unhelped", (remark) => remark.kind === "time", [owner, reason, remedy, time, calls], true);
  const misses = addSection("misses", (remark) => isMiss(remark, false) && !remark.isMinor, missColumns);
  addMinorMisses(data.remarks.filter((remark) => isMiss(remark, false) && remark.isMinor), missColumns);
  addSection("missed-hints", (remark) => isMiss(remark, true), [source, reason, remedy, bytes], true);
  addSection("edits", (remark) => remark.kind === "edit", [owner, { ...reason, title: "Change" }, saving, calls], true);
  if (!data.hasBuild) return;
  addTotal("clones", exact(clones), "clones");
  addTotal("misses", exact(misses), "misses that may matter");
}
