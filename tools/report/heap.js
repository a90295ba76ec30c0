// The profile as a tree of calls.  There may be millions of stacks, so they stay in typed arrays,
// and a box is made only for a call that is drawn.

const FIRST_FRAMES = 3;

const TEMPERATURES = { 1: "cold", 128: "neither", 254: "hot" };
const COLOURS = {
  hot: [240, 128, 100],
  neither: [205, 205, 198],
  cold: [120, 175, 235],
  "no hint needed": [205, 205, 198],
  missed: [245, 200, 70],
};
const KINDS = { temperature: ["hot", "neither", "cold"], delivery: ["hot", "no hint needed", "cold", "missed"] };

const OUTCOMES = {
  "": "not in this build",
  stale: "a call from training is not in this build",
  "no-hinted-form": "the allocator takes no hint",
  "needs-lto": "needs -flto",
  "cannot-clone": "a caller cannot be cloned",
  inseparable: "no call sets it apart",
  "over-budget": "over the growth budget",
};

function readContext([stack, allocator, heat, hint, outcome, bytes, allocations, accesses]) {
  const temperature = TEMPERATURES[heat];
  const given = TEMPERATURES[hint] ?? "neither";
  const delivery = given !== temperature ? "missed" : given === "neither" ? "no hint needed" : given;
  const reason = delivery === "missed" ? (OUTCOMES[outcome] ?? outcome) : "";
  return { stack, allocator, temperature, delivery, reason, bytes, allocations, accesses, contexts: 1 };
}

class Heap {
  constructor(profile) {
    this.functions = profile.functions;
    this.frames = profile.frames;
    this.contexts = profile.contexts.map(readContext);
    this.count = profile.stacks.length / 2;

    // The last node stands for the whole program, and calls the outermost stacks.
    this.root = this.count;
    this.frame = new Int32Array(this.count);
    this.caller = new Int32Array(this.count);
    this.firstCallee = new Int32Array(this.count + 1).fill(-1);
    this.nextCallee = new Int32Array(this.count);
    for (let stack = this.count - 1; stack >= 0; stack--) {
      const distance = profile.stacks[2 * stack];
      const caller = distance ? stack - distance : this.root;
      this.frame[stack] = profile.stacks[2 * stack + 1];
      this.caller[stack] = caller;
      this.nextCallee[stack] = this.firstCallee[caller];
      this.firstCallee[caller] = stack;
    }
    this.endingAt = new Map();
    for (const context of this.contexts) {
      if (!this.endingAt.has(context.stack)) this.endingAt.set(context.stack, []);
      this.endingAt.get(context.stack).push(context);
    }
  }

  functionOf(stack) {
    return this.frames[2 * this.frame[stack]];
  }

  nameOf(stack) {
    return this.functions[this.functionOf(stack)][0];
  }

  // With its colon; empty if it is unknown.
  lineOf(stack) {
    const line = this.frames[2 * this.frame[stack] + 1];
    return line ? `:${line}` : "";
  }

  placeOf(stack) {
    return this.functions[this.functionOf(stack)][1] + this.lineOf(stack);
  }

  // Innermost first.
  stacksOf(context) {
    const stacks = [];
    for (let stack = context.stack; stack !== this.root; stack = this.caller[stack]) stacks.push(stack);
    return stacks;
  }

  // For each stack, whether it or one of its callers passes the test.
  below(test) {
    const marks = new Uint8Array(this.count + 1);
    for (let stack = 0; stack < this.count; stack++) marks[stack] = marks[this.caller[stack]] || test(stack);
    return marks;
  }

  labelOf(stack) {
    this.shortNames ??= this.functions.map(([name]) => shortName(name, 32));
    return this.shortNames[this.functionOf(stack)] + this.lineOf(stack);
  }

  labelsOf(context) {
    return (context.labels ??= [shortName(context.allocator, 32), ...this.stacksOf(context).map((at) => this.labelOf(at))]);
  }

  // The first frames, and those at which the context parts from one of the others.
  outline(context, others) {
    const labels = this.labelsOf(context);
    const kept = new Set(labels.slice(0, FIRST_FRAMES + 1).keys());
    for (const other of others) kept.add(labels.findIndex((label, i) => label !== this.labelsOf(other)[i]));
    return labels.flatMap((label, i) => (kept.has(i) ? label : kept.has(i - 1) ? ELLIPSIS : [])).join(" \u2190 ");
  }

  // Each word must be in some frame of the context, or in its own row.
  search(words) {
    return words.reduce((found, word) => {
      const has = (text) => text.toLowerCase().includes(word);
      const isFound = [];
      const textOf = (stack) => `${this.labelOf(stack)} ${this.nameOf(stack)}${this.lineOf(stack)} at ${this.placeOf(stack)}`;
      const marks = this.below((stack) => (isFound[this.frame[stack]] ??= has(textOf(stack))));
      const figures = (context) => (/^\d/.test(word) ? [context.bytes, context.allocations, context.accesses].map(amount) : []);
      return found.filter(
        (context) => marks[context.stack] || [context.allocator, context.temperature, context.delivery, context.reason, ...figures(context)].some(has),
      );
    }, this.contexts);
  }

  // Sums the contexts' weights up the tree, apart for each kind of the colouring.
  weigh(contexts, measure, colouring) {
    Object.assign(this, { measure, colouring, kinds: KINDS[colouring], shown: new Set(contexts) });
    const width = this.kinds.length;
    const sums = (this.sums = new Float64Array((this.count + 1) * width));
    for (const context of contexts) sums[context.stack * width + this.kinds.indexOf(context[colouring])] += context[measure];
    for (let stack = this.count - 1; stack >= 0; stack--)
      for (let kind = 0; kind < width; kind++) sums[this.caller[stack] * width + kind] += sums[stack * width + kind];
  }

  // A box is one function as called from one stack, or one allocation.  `stacks` are its own calls.
  makeBox(parent, name, via, stacks, context) {
    const parts = this.kinds.map((kind) => (context?.[this.colouring] === kind ? context[this.measure] : 0));
    for (const stack of stacks) parts.forEach((_, kind) => (parts[kind] += this.sums[stack * parts.length + kind]));
    const weight = parts.reduce((sum, part) => sum + part);
    return { parent, name, via, stacks, context, parts, weight };
  }

  topBox() {
    return this.makeBox(null, "all", this.root, [this.root]);
  }

  // One box for neighbours that are too thin to draw.
  group(boxes) {
    const { parent, via } = boxes[0];
    const parts = this.kinds.map((_, kind) => boxes.reduce((sum, box) => sum + box.parts[kind], 0));
    const weight = parts.reduce((sum, part) => sum + part);
    const stacks = boxes.flatMap((box) => box.stacks);
    return { parent, name: `${exact(boxes.length)} smaller`, via, stacks, parts, weight, boxes, isGroup: true };
  }

  boxesUnder(box) {
    if (box.boxes) return box.boxes;
    const boxes = [];
    for (const via of box.stacks) {
      const callees = new Map();
      for (let stack = this.firstCallee[via]; stack >= 0; stack = this.nextCallee[stack]) {
        const callee = this.functionOf(stack);
        if (!callees.has(callee)) callees.set(callee, []);
        callees.get(callee).push(stack);
      }
      for (const stacks of callees.values()) boxes.push(this.makeBox(box, this.nameOf(stacks[0]), via, stacks));
      for (const context of this.endingAt.get(via) ?? [])
        if (this.shown.has(context)) boxes.push(this.makeBox(box, context.allocator, via, [], context));
    }
    return (box.boxes = boxes.filter(({ weight }) => weight).sort((a, b) => b.weight - a.weight));
  }

  contextsIn(box) {
    if (box.context) return [box.context];
    if (!box.parent) return [...this.shown];
    const own = new Set(box.stacks);
    const marks = this.below((stack) => own.has(stack));
    const members = new Set(box.isGroup ? box.boxes.map(({ context }) => context) : []);
    return [...this.shown].filter((context) => marks[context.stack] || members.has(context));
  }
}
