// Fills the page from its data, and keeps it in step with the search.

const data = JSON.parse(byId("data").textContent);
const hasHeap = data.profile?.contexts.length > 0;
const views = []; // each shows what passes a test of its text

const placeOf = (remark) => `${remark.file}:${remark.line}`;
const worth = (remark) => remark.benefit * (remark.calls || 1);
const estimate = (title, field) => ({ title, key: (remark) => remark[field], style: "number" });
const swatch = (kind) => element("span", { className: "swatch", style: `background: ${rgb(COLOURS[kind])}` });

function addTotal(section, figure, meaning) {
  byId("summary").append(element("a", { href: `#${section}` }, element("b", {}, figure), meaning));
}

function addRemarks(section, belongs, columns, isOptional) {
  const remarks = data.remarks.filter(belongs);
  byId(section).hidden = !data.hasBuild || (isOptional && !remarks.length);
  const table = new Table(byId(section), columns, worth);
  const textOf = (remark) => [remark.name, remark.symbol, placeOf(remark), remark.text, remark.remedy, remark.source].join(" ");
  views.push((matches) => table.show(remarks.filter((remark) => matches(textOf(remark)))));
  return remarks.length;
}

// The cause gets its own line, so that long names before it cannot push it out of sight.
function sentences(text) {
  const [, subject, cause] = text.match(/^(.*(?:,(?= because )|bytes\):)) (.*)$/s) ?? [];
  return cause ? [prose(subject), prose(cause)] : [prose(text)];
}

function showBuild() {
  for (const remark of data.remarks) for (const field of ["benefit", "calls", "size"]) remark[field] = Number(remark[field]);
  const estimates = [estimate("Benefit", "benefit"), estimate("Calls", "calls"), estimate("Size", "size")];
  const owner = { title: "Function", key: (remark) => remark.name, cell: (remark) => [code(remark.name), small(placeOf(remark))] };
  const constants = { title: "Made for", key: (remark) => remark.text, cell: (remark) => [code(remark.text), small(remark.symbol)], style: "wide" };
  const line = { title: "Source", key: placeOf, cell: (remark) => [code(remark.source), small(`${placeOf(remark)} in ${remark.name}`)] };
  const reason = { title: "Reason", key: (remark) => remark.text, cell: (remark) => sentences(remark.text), style: "wide" };
  const remedy = { title: "What would unlock it", key: (remark) => remark.remedy || "Nothing that Ramet knows of." };
  const isMiss = (remark, isHeap) => remark.kind === "miss" && (remark.pass === "contexts") === isHeap;

  const clones = addRemarks("clones", (remark) => remark.kind === "clone", [owner, constants, ...estimates]);
  const misses = addRemarks("misses", (remark) => isMiss(remark, false), [line, reason, remedy, ...estimates]);
  addRemarks("missed-hints", (remark) => isMiss(remark, true), [line, reason, remedy, estimate("Bytes", "benefit")], true);
  addRemarks("edits", (remark) => remark.kind === "edit", [owner, { ...reason, title: "Change" }, ...estimates], true);
  if (!data.hasBuild) return;
  addTotal("clones", exact(clones), "clones");
  addTotal("misses", exact(misses), "missed specializations");
}

function contextColumns(heap) {
  const stack = (context) => {
    const stacks = heap.stacksOf(context);
    const names = [context.allocator, ...stacks.slice(0, 5).map((at) => brief(heap.nameOf(at), 30).replace(/(.{30})\(.*/, "$1") + heap.lineOf(at))];
    const summary = element("summary", {}, element("code", {}, names.join(" \u2190 ") + (stacks.length > 5 ? " \u2190 \u2026" : "")));
    const details = element("details", {}, summary);
    details.ontoggle = () => details.replaceChildren(summary, ...stacks.map((at) => small(`${heap.nameOf(at)} at ${heap.placeOf(at)}`)));
    return [details];
  };
  const kind = (title, field, note) => ({
    title,
    key: (context) => context[field],
    cell: (context) => [swatch(context[field]), context[field], element("small", {}, context[note] ?? "")],
    style: "word",
  });
  return [
    { title: "Context", key: (context) => heap.nameOf(context.stack), cell: stack },
    kind("Temperature", "temperature"),
    ...(data.hasBuild ? [kind("Hint delivered", "delivery", "reason")] : []),
    estimate("Bytes", "bytes"),
    estimate("Allocations", "allocations"),
    estimate("Accesses", "accesses"),
  ];
}

function addHeapTotals(contexts, measure) {
  const sum = (test) => contexts.reduce((total, context) => total + (test(context) ? context[measure] : 0), 0);
  addTotal("heap", exact(contexts.length), "heap contexts");
  addTotal("heap", percent(sum((context) => context.temperature === "cold"), sum(() => true)), `of ${measure} are cold`);
  const wanted = sum((context) => context.temperature !== "neither");
  const hinted = sum((context) => context.delivery === context.temperature);
  if (data.hasBuild && wanted) addTotal("heap", percent(hinted, wanted), `of hot and cold ${measure} hinted`);
}

function showHeap() {
  const heap = new Heap(data.profile);
  const [colour, measure, detail] = ["colour", "measure", "detail"].map(byId);
  colour.options[1].disabled = !data.hasBuild;
  // A profile that was written by hand may have no counts.
  if (!heap.contexts.some((context) => context.bytes)) measure.value = "contexts";
  addHeapTotals(heap.contexts, measure.value);

  const table = new Table(byId("contexts"), contextColumns(heap), (context) => context[measure.value]);
  const describe = (box) => {
    const shares = heap.kinds.flatMap((kind, i) => (box.parts[i] ? `${percent(box.parts[i], box.weight)} ${kind}` : []));
    const call = box.via === heap.root || box.isGroup ? "" : ` called at ${heap.placeOf(box.via)}`;
    detail.replaceChildren(code(box.name), `${call}: ${exact(box.weight)} ${measure.value}; ${shares.join(", ")}`);
  };
  const flame = new Flame(document.querySelector("canvas"), heap, (box) => table.show(heap.contextsIn(box)), describe);

  let found;
  const weigh = (keepsZoom) => {
    const path = [];
    for (let box = flame.focus; keepsZoom && box.parent; box = box.parent) path.push(box);
    heap.weigh(found, measure.value, colour.value);
    let box = heap.topBox();
    byId("legend").replaceChildren(...heap.kinds.map((kind, i) => element("span", {}, swatch(kind), `${kind} ${percent(box.parts[i], box.weight)}`)));
    for (const old of path.reverse())
      box = heap.boxesUnder(box).find(({ stacks, context }) => stacks[0] === old.stacks[0] && context === old.context) ?? box;
    flame.zoom(box);
  };
  colour.onchange = measure.onchange = () => weigh(true);
  views.push((matches) => {
    found = heap.search(matches);
    weigh(false);
  });
}

function advice() {
  if (!data.hasBuild) return "To see clones, misses and the hints delivered, also name a program that was built with -fplugin-arg-ramet-record.";
  if (!data.profile) return data.usesProfile ? "This build used a profile. Name it too, to see its heap contexts." : "";
  if (!hasHeap) return "This profile records no allocation, so there are no heap contexts to show.";
  if (!data.usesProfile) return "This build did not use a profile, so it delivers no hints.";
  const isKnown = data.profile.contexts.some(([, , , , outcome]) => outcome);
  return isKnown ? "" : "None of these contexts is in this build. Was it made with another profile?";
}

function search() {
  const wanted = byId("search").value.trim().toLowerCase();
  for (const view of views) view((text) => !wanted || text.toLowerCase().includes(wanted));
}

document.title += `: ${data.title}`;
byId("inputs").append(data.title);
byId("advice").append(advice());
byId("advice").hidden = !advice();
document.querySelector("footer").append(`Ramet ${data.version}.`, data.omitted ? ` ${exact(data.omitted)} lesser misses were not recorded.` : "");
showBuild();
byId("heap").hidden = !hasHeap;
if (hasHeap) showHeap();
search();

let typing;
byId("search").oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(search, 120);
};
