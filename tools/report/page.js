// Fills the page from its data, and keeps it in step with the search.

const COMPARED_ROWS = 200; // a context's outline tells it from this many others

const data = JSON.parse(byId("data").textContent);
const hasHeap = data.profile?.contexts.length > 0;
const views = []; // each shows what has all the words that it is given

const swatch = (kind) => element("span", { className: "swatch", style: `background: ${rgb(COLOURS[kind])}` });

function addTotal(section, figure, meaning) {
  byId("summary").append(element("a", { href: `#${section}` }, element("b", {}, figure), meaning));
}

function contextColumns(heap) {
  const stack = (context, shown) => {
    const summary = element("summary", {}, element("code", {}, heap.outline(context, shown.slice(0, COMPARED_ROWS))));
    const frames = element("div", {});
    const list = () => frames.replaceChildren(...heap.stacksOf(context).map((at) => element("small", {}, `${heap.nameOf(at)} at ${heap.placeOf(at)}`)));
    return [element("details", { ontoggle: list }, summary, frames)];
  };
  const count = (title, field) => ({ title, key: (context) => context[field], style: "number" });
  const kind = (title, field, note) => ({
    title,
    key: (context) => context[field],
    cell: (context) => [swatch(context[field]), context[field], element("small", {}, context[note] ?? "")],
    style: "word",
  });
  return [
    { title: "Context", key: (context) => heap.labelsOf(context).join(" "), cell: stack },
    kind("Temperature", "temperature"),
    ...(data.hasBuild ? [kind("Hint delivered", "delivery", "reason")] : []),
    count("Bytes", "bytes"),
    count("Allocations", "allocations"),
    count("Accesses", "accesses"),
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
  const [colour, measure] = ["colour", "measure"].map(byId);
  colour.options[1].disabled = !data.hasBuild;
  // A profile that was written by hand may have no counts.
  if (!heap.contexts.some((context) => context.bytes)) measure.value = "contexts";
  addHeapTotals(heap.contexts, measure.value);

  const table = new Table(byId("contexts"), contextColumns(heap), (context) => context[measure.value]);
  const describe = (chain) => {
    const box = chain.at(-1);
    const shares = heap.kinds.flatMap((kind, i) => (box.parts[i] ? `${percent(box.parts[i], box.weight)} ${kind}` : []));
    const call = box.via === heap.root || box.isGroup ? "" : ` called at ${heap.placeOf(box.via)}`;
    const names = [...chain.slice(0, -1).map(({ name }) => shortName(name, 32)), shortName(box.name, 200)];
    return [element("code", {}, names.join(" \u2192 ")), [`${call}: ${exact(box.weight)} ${measure.value}`, ...(shares.length ? [shares.join(", ")] : [])].join("; ")];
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
  views.push((words) => {
    found = heap.search(words);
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

// What shortening puts in may be pasted too, so it only separates words.
function search() {
  const words = byId("search").value.toLowerCase().split(/[\s\u2026\u2039\u203a\u2190\u2192~\u2264]+/);
  for (const view of views) view(words.filter(Boolean));
}

// A browser that goes back puts old values into the controls, and sends no event for them.
function followControls() {
  const values = () => [...document.querySelectorAll("input, select")].map(({ value }) => value).join();
  let shown = values();
  document.addEventListener("input", () => (shown = values()));
  const catchUp = () => {
    if (shown !== values()) search();
    shown = values();
  };
  for (const type of ["pageshow", "popstate"]) addEventListener(type, () => setTimeout(catchUp));
}

document.title += `: ${data.title}`;
byId("inputs").append(data.title);
byId("advice").append(advice());
byId("advice").hidden = !advice();
document.querySelector("footer").append(`Ramet ${data.version}.`, data.omitted ? ` ${exact(data.omitted)} lesser misses were not recorded.` : "");
showEffect();
showRemarks();
byId("heap").hidden = !hasHeap;
if (hasHeap) showHeap();
search();
followControls();

let typing;
byId("search").oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(search, 120);
};
