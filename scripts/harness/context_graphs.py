"""Random layered call graphs with hot and cold allocation contexts, in several notations.

Layer 0 holds the allocating functions.  Every other function has three calls into the layer below,
so callees are heavily shared.  A context is a walk from the top layer to an allocation.
"""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

Stack = tuple[int, ...]  # call numbers, the allocation first
Contexts = dict[Stack, bool]  # whether each is cold

FAN = 3
COLD_SHARE = 0.3


@dataclass(frozen=True)
class Graph:
    functions: dict[str, list[int]]  # the calls of each; callees come first
    callers: list[str]  # by call number, from 1
    callees: list[str]  # "" for an allocation
    contexts: Contexts


def generate(count: int, seed: int, *, clustered: bool = False, depth: int = 20) -> Graph:
    """Labels are independent, or if `clustered` follow a few deciding calls, with 1% of noise."""
    chance = random.Random(seed)
    top = max(8, count // 20)
    bottom = max(2, top // 10)
    widths = [bottom + (top - bottom) * layer // (depth - 1) for layer in range(depth)]
    graph = Graph({}, [""], [""], {})
    for layer, width in enumerate(widths):
        for name in (f"f{layer}_{index}" for index in range(width)):
            for _ in range(FAN if layer else 1):
                graph.functions.setdefault(name, []).append(len(graph.callers))
                graph.callers.append(name)
                below = f"f{layer - 1}_{chance.randrange(widths[layer - 1])}" if layer else ""
                graph.callees.append(below)

    stacks: set[Stack] = set()
    while len(stacks) < count:
        function, walk = f"f{depth - 1}_{chance.randrange(top)}", []
        while function:
            walk.append(chance.choice(graph.functions[function]))
            function = graph.callees[walk[-1]]
        stacks.add(tuple(reversed(walk)))

    deciding = {
        call: chance.random() < COLD_SHARE
        for call, callee in enumerate(graph.callees)
        if callee and chance.random() < 0.1
    }
    for stack in sorted(stacks):
        if clustered:
            decided = next((deciding[call] for call in stack if call in deciding), False)
            graph.contexts[stack] = decided ^ (chance.random() < 0.01)
        else:
            graph.contexts[stack] = chance.random() < COLD_SHARE
    return graph


def as_profile(graph: Graph) -> Iterator[str]:
    """The lines of a profile, in the order in which a training run writes them."""
    yield "ramet-profile 1"
    used = {call for stack in graph.contexts for call in stack}
    numbers: dict[int, int] = {}
    for function, calls in graph.functions.items():
        if not used.isdisjoint(calls):
            yield f"function {function} graph.c 1"
        for call in filter(used.__contains__, calls):
            numbers[call] = len(numbers) + 1
            callee = graph.callees[call] or "malloc"
            yield f"  call {numbers[call]} {call - calls[0] + 1}:22 {callee} text={call * 20011 % 2**32}"
    previous: Stack = ()
    for stack in sorted(stack[::-1] for stack in graph.contexts):
        shared = next((i for i, call in enumerate(previous) if call != stack[i]), 0)
        words = [f"^{shared}"] * (shared > 0) + [str(numbers[call]) for call in stack[shared:]]
        label = "cold" if graph.contexts[stack[::-1]] else "neither"
        size = 16 + sum(stack) % 4000
        yield f"context {' '.join(words)} malloc {label} allocations=1 bytes={size} accesses=500"
        previous = stack
    yield "end"


def _split(contexts: Contexts, depth: int) -> dict[int, Contexts]:
    parts: dict[int, Contexts] = defaultdict(dict)
    for stack, is_cold in contexts.items():
        parts[stack[depth]][stack] = is_cold
    return parts


def _trimmed(contexts: Contexts, depth: int = 1) -> Contexts:
    """Cuts each context at the first call that decides its label, as LLVM's front end does."""
    if len(set(contexts.values())) == 1:
        stack, is_cold = next(iter(contexts.items()))
        return {stack[:depth]: is_cold}
    parts = (_trimmed(part, depth + 1) for part in _split(contexts, depth).values())
    return {stack: is_cold for part in parts for stack, is_cold in part.items()}


def as_llvm(graph: Graph) -> Iterator[str]:
    """The lines of a module with MemProf's metadata."""
    metadata: list[str] = []

    def node(*operands: str) -> str:
        metadata.append(f"!{len(metadata)} = !{{{', '.join(operands)}}}")
        return f"!{len(metadata) - 1}"

    def label(is_cold: bool) -> str:
        return '"cold"' if is_cold else '"notcold"'

    def annotation(call: int, contexts: Contexts) -> str:
        if len(labels := set(contexts.values())) < 2:
            return "".join(f' "memprof"={label(is_cold)}' for is_cold in labels)
        records = [
            node(node(*(f"i64 {frame}" for frame in stack)), f"!{label(is_cold)}")
            for stack, is_cold in _trimmed(contexts).items()
        ]
        return f", !memprof {node(*records)}, !callsite {node(f'i64 {call}')}"

    used = {call for stack in graph.contexts for call in stack}
    by_allocation = _split(graph.contexts, 0)
    yield 'target triple = "x86_64-unknown-linux-gnu"\ndeclare ptr @_Znam(i64)'
    for function, calls in graph.functions.items():
        yield f"define ptr @{function}() noinline {{"
        for call in calls:
            if callee := graph.callees[call]:
                site = f", !callsite {node(f'i64 {call}')}" if call in used else ""
                yield f"  %s{call} = call ptr @{callee}(){site}"
            else:
                notes = annotation(call, by_allocation[call])
                yield f"  %s{call} = call ptr @_Znam(i64 8) builtin{notes}"
        yield f"  ret ptr %s{calls[-1]}\n}}"
    yield from metadata


def as_c(graph: Graph) -> Iterator[str]:
    """The lines of a program that allocates 64 bytes in each hot context, and 65 in each cold one."""
    yield "#include <stdlib.h>\nstatic volatile int sink;"
    for function, calls in graph.functions.items():
        yield f"__attribute__((noinline)) static char *{function}(const int *path, int size) {{"
        yield "  char *block = 0;"
        for call in calls:
            target = f"{graph.callees[call]}(path + 1, size)" if graph.callees[call] else ""
            yield f"  if (*path == {call}) block = {target or 'malloc(size)'};"
        yield "  sink = 1;\n  return block;\n}"
    depth = len(next(iter(graph.contexts)))
    yield f"struct {{ char *(*start)(const int *, int); int is_cold, path[{depth}]; char *block; }}"
    yield "contexts[] = {"
    for stack, is_cold in graph.contexts.items():
        yield f"  {{{graph.callers[stack[-1]]}, {is_cold:d}, {{{str(stack[::-1])[1:-1]}}}}},"
    yield f"""}};
int main(void) {{
  for (int i = 0; i < {len(graph.contexts)}; i++)
    contexts[i].block = contexts[i].start(contexts[i].path, 64 + contexts[i].is_cold);
  for (int i = 0; i < {len(graph.contexts)}; i++)
    for (int use = 0; use < (contexts[i].is_cold ? 1 : 2000); use++)
      ((volatile char *)contexts[i].block)[use % 64] = 1;
}}"""


def greedy_clones(graph: Graph) -> int:
    """The clones that an exact first-fit merge makes, from the top layer down."""
    demands: dict[str, list[Contexts]] = defaultdict(lambda: [{}])
    for stack, is_cold in graph.contexts.items():
        demands[graph.callers[stack[-1]]][0][stack] = is_cold
    clones = 0
    while demands:
        below: dict[str, list[Contexts]] = defaultdict(list)
        for groups in demands.values():
            copies: list[Contexts] = []
            for group in sorted(groups, key=len, reverse=True):
                fitting = (c for c in copies if all(c.get(s, x) == x for s, x in group.items()))
                if (copy := next(fitting, None)) is None:
                    copies.append(group)
                else:
                    copy.update(group)
            clones += len(copies) - 1
            for call, part in (item for copy in copies for item in _split(copy, -1).items()):
                if graph.callees[call]:
                    below[graph.callees[call]].append({s[:-1]: x for s, x in part.items()})
        demands = below
    return clones
