"""Statements.  Each method returns lines."""

from collections.abc import Callable

from .model import INTEGER_TYPES, Function, Parameter, Pointer, Scope, World
from .nests import Lines, Nests

OPTIONAL = " /**/"
COST_LIMIT = 1500


def optional(*statements: str) -> Lines:
    return [statement + OPTIONAL for statement in statements]


def single(make: Callable[[Scope], str]) -> Callable[[Scope], Lines]:
    return lambda scope: optional(make(scope))


class Statements(Nests):
    def __init__(self, world: World, function: Function) -> None:
        super().__init__(world)
        self.function = function
        self.cost = 1

    def block(self, scope: Scope, count: int, calls: int = 10) -> Lines:
        """`calls` weighs calls against the other kinds of statement."""
        kinds: list[tuple[str, int, Callable[[Scope], Lines]]] = [
            ("", 12, self.read),
            ("", calls, self.call),
            ("", 2, self.write),
            ("bytes", 3, self.write_bytes),
            ("cells", 3, self.write_cell),
            ("copies", 3, self.copy),
            ("escapes", 3, self.escape),
            ("links", 2, self.link),
            ("callbacks", 2, self.rewire),
            ("hooks", 3, self.hook),
            ("recursion", 3, self.recurse),
            ("statics", 1, self.write_static),
            ("unwinding", 5, self.unwind),
            ("opaque", 3, self.opaque),
            ("tables", 1, self.write_table),
            ("allocation", 2, self.allocate),
            ("", 1, self.leave),
            ("nests", 6, single(self.rehold)),
            ("nests", 5, single(self.isolate)),
            ("strays", 8, single(self.stray)),
            ("flags", 8, single(self.flags)),
            ("spans", 4, single(self.span)),
            ("scratch", 3, single(self.scratch)),
            ("refills", 4, single(self.refill)),
            ("frozen", 4, single(self.frozen)),
            ("strings", 3, single(self.string)),
        ]
        if scope.nesting < 2:
            kinds += [
                ("", 3, self.branch),
                ("", 4, self.loop),
                ("selects", 3, self.select),
                ("tables", 3, self.interpret),
                ("unwinding", 3, self.catch),
            ]
        kinds = [kind for kind in kinds if not kind[0] or kind[0] in self.world.features]
        self.cost += count * scope.repeats
        chosen = self.dice.choices(kinds, [weight for _, weight, _ in kinds], k=count)
        return [line for _, _, make in chosen for line in make(scope)]

    def nested(self, opening: str, scope: Scope, closing: str = "}") -> Lines:
        body = self.block(scope, self.dice.randint(1, 3))
        return [opening, *(f"    {line}" for line in body), closing]

    def target(self, scope: Scope, durable: bool = False) -> str:
        return self.pointer(scope, writable=True, durable=durable)

    def read(self, scope: Scope) -> Lines:
        return optional(self.world.one_of("note({});", "sum += {};").format(self.integer(scope)))

    def write(self, scope: Scope) -> Lines:
        place = f"{self.target(scope)}->{self.member(scope)}"
        value = self.mostly_constant(scope)
        statement = self.world.one_of(
            f"{place} = {value};",
            f"{place} ^= {value};",
            f"if ({self.condition(scope)}) {place} = {value};",
            f"{{ unsigned old = {place}; struct config *q = {self.target(scope)}; unsigned kept = q->f0; "
            f"q->f0 = {value}; note(old + peek({self.pointer(scope)})); q->f0 = kept; }}",
        )
        return optional(statement)

    def write_bytes(self, scope: Scope) -> Lines:
        """All of these stay within the integer fields, which are more than 24 bytes."""
        target, value = self.target(scope), self.mostly_constant(scope)
        start = self.world.one_of(str(self.dice.randrange(12)), f"{self.leaf(scope)} % 12")
        size = self.world.one_of("1", "2", "4", "8", "12", f"{self.leaf(scope)} % 9")
        statement = self.world.one_of(
            f"((unsigned char *){target})[{start}] = {value};",
            f"((unsigned char *){target} + offsetof(struct config, inner))[-1 - (int)({start}) % 8] = {value};",
            f"__builtin_memset((char *){target} + {start}, {value} & 255, {size});",
            f"__builtin_memset({target}, 0, offsetof(struct config, real));",
            f"__builtin_memmove((char *){target} + {start} % 4, {self.pointer(scope)}, 4);",
            f"((struct config *)__builtin_memset({target}, 1, {size}))->f1 = {value};",
            f"fill((unsigned char *){target} + {start}, {size}, {value});",
            f'__builtin_strcpy((char *){target} + {start}, "abc");',
        )
        return optional(statement)

    def write_cell(self, scope: Scope) -> Lines:
        cell, value = self.cell(scope), self.mostly_constant(scope)
        statement = self.world.one_of(
            f"*{cell} = {value};",
            f"*{cell} += 1;",
            f"sum += __builtin_add_overflow({value}, {self.leaf(scope)}, {cell});",
            f"__atomic_fetch_add({cell}, {value}, __ATOMIC_RELAXED);",
            f"*(volatile unsigned *){cell} = {value};",
            f"store_each(2, {cell}, {self.cell(scope)});",
        )
        return optional(statement)

    def copy(self, scope: Scope) -> Lines:
        target, source = self.target(scope), self.pointer(scope)
        if self.world.chance(0.5):
            name = self.world.fresh("copy")
            scope.pointers.append(Pointer(f"(&{name})", durable=False))
            return [f"struct config {name} = *{source};"]
        statement = self.world.one_of(
            f"*{target} = *{source};",
            f"{target}->inner = {source}->inner;",
            f"{target}->both = {source}->both;",
            f"__builtin_memmove({target}, {source}, sizeof(struct config));",
            f"*{target} = make({self.mostly_constant(scope)}, {self.mostly_constant(scope)});",
            f"init({target}, {self.mostly_constant(scope)}, {self.mostly_constant(scope)});",
        )
        return optional(statement)

    def escape(self, scope: Scope) -> Lines:
        target = self.target(scope, durable=True)
        statement = self.world.one_of(
            f"saved = {target};",
            f"disguised = (size_t){target} ^ 64;",
            f"saved_inner = &{target}->inner;",
            f"saved_cell = {self.cell(scope, durable=True)};",
            f"{target}->cell = {self.cell(scope, durable=True)};",
            f"{{ struct config *q = {target}; __builtin_memcpy(&saved, &q, sizeof q); }}",
            f"keep({target});",
            f"disturb({self.constant()});",
            f"disturb({self.constant()});",
        )
        return optional(statement)

    def link(self, scope: Scope) -> Lines:
        return optional(f"{self.target(scope)}->next = {self.target(scope, durable=True)};")

    def rewire(self, scope: Scope) -> Lines:
        change = self.world.one_of(
            f"operation = {self.operation(scope)}",
            f"methods = &methods{self.dice.randrange(2)}",
            f"hook = hook{self.dice.randrange(2)}",
            f"real = {self.real(scope)}",
        )
        return optional(f"{self.target(scope)}->{change};")

    def write_static(self, scope: Scope) -> Lines:
        return optional(f"{self.world.one_of('level', 'mode')} = {self.mostly_constant(scope)};")

    def write_table(self, scope: Scope) -> Lines:
        statement = self.world.one_of(
            f"table0[{self.dice.randrange(3)}].operand = {self.constant()};",
            f"methods0.operation = {self.operation(scope)};",
            "spelling[1] = 'a';",
        )
        return optional(statement)

    def opaque(self, scope: Scope) -> Lines:
        target = self.target(scope)
        statement = self.world.one_of(
            f"poke({target}, {self.constant()});",
            f'__asm__ volatile("" : : "r"({target}) : "memory");',
            f'__asm__("" : "=r"({target}->f0) : "0"({self.constant()}));',
            f'__builtin_sscanf("{self.dice.randrange(9)}", "%u", &{target}->f1);',
        )
        return optional(statement)

    def allocate(self, scope: Scope) -> Lines:
        allocator = self.world.one_of("allocate", "allocate_zeroed", "allocate_twice")
        size = f"{self.leaf(scope)} % 64 + 8"
        use = f"fill(block, 8, {self.leaf(scope)}); note(block[5]); __builtin_free(block);"
        return optional(f"{{ unsigned char *block = (unsigned char *){allocator}({size}); {use} }}")

    def argument(self, scope: Scope, parameter: Parameter) -> str:
        demands = parameter.demands
        makers: dict[str, Callable[[Scope], str]] = {
            "pointer": lambda scope: self.pointer(scope, demands.writable, demands.durable),
            "value": lambda scope: f"*{self.pointer(scope)}",
            "integer": self.mostly_constant,
            "cell": self.cell,
            "operation": self.operation,
            "table": self.table,
            "format": self.format,
            "real": self.real,
            "holder": self.holder,
            "shape": lambda scope: self.named(scope, "shape", "(&unit_square)"),
        }
        return makers[parameter.kind](scope)

    def invoke(self, scope: Scope, callee: Function, depth: str) -> str:
        arguments = [self.argument(scope, parameter) for parameter in callee.parameters]
        call = f"{callee.name}({', '.join([*arguments, depth])})"
        if callee.returns == "unsigned":
            return f"{{ unsigned result = {call}; note(quotient(sum, result)); }}"
        if callee.returns == "struct config":
            use = self.world.one_of(f"*{self.target(scope)} = result", "note(peek(&result))")
            return f"{{ struct config result = {call}; {use}; }}"
        if callee.returns == "struct config *":
            return f"{{ struct config *result = {call}; result->{self.member(scope)} ^= 1; }}"
        return f"{call};"

    def call(self, scope: Scope) -> Lines:
        room = (COST_LIMIT - self.cost) // scope.repeats
        callees = [function for function in self.world.functions if 0 < function.cost <= room]
        if not callees:
            return self.read(scope)
        callee = self.dice.choice(callees)
        self.cost += callee.cost * scope.repeats
        if callee.returns == "unsigned" and self.world.chance(0.4):
            name = self.world.fresh("returned")
            arguments = [self.argument(scope, parameter) for parameter in callee.parameters]
            scope.add("integer", name)
            call = f"{callee.name}({', '.join([*arguments, 'depth'])})"
            return [f"unsigned {name} = 1;", *optional(f"{name} = {call};")]
        return optional(self.invoke(scope, callee, "depth"))

    def recurse(self, scope: Scope) -> Lines:
        call = self.invoke(scope, self.dice.choice(self.world.functions), "depth - 1")
        return optional(f"if (depth && spend()) {call}")

    def hook(self, scope: Scope) -> Lines:
        call = f"{self.pointer(scope)}->hook({self.target(scope, durable=True)}, depth - 1);"
        return optional(f"if (depth && spend()) {call}")

    def result(self, scope: Scope) -> str:
        return {
            "unsigned": self.world.one_of("sum", self.constant(), self.integer(scope, 1)),
            "struct config": f"*{self.pointer(scope)}",
            "struct config *": self.target(scope, durable=True),
            "void": "",
            "int": "0",
        }[self.function.returns]

    def leave(self, scope: Scope) -> Lines:
        if self.function.name == "main":
            return self.read(scope)
        return optional(f"if ({self.condition(scope)}) return {self.result(scope)};")

    def branch(self, scope: Scope) -> Lines:
        lines = self.nested(f"if ({self.condition(scope)}) {{", scope.inner())
        if self.world.chance(0.4):
            lines[-1:] = self.nested("} else {", scope.inner())
        return lines

    def loop(self, scope: Scope) -> Lines:
        name, inner = self.world.fresh("i"), scope.inner(5)
        inner.add("integer", name)
        bound = self.world.one_of("3", f"{self.leaf(scope)} % 5", f"{self.leaf(scope)} % 5")
        opening = self.world.one_of(
            f"for (unsigned {name} = 0; {name} < {bound}; {name}++) {{",
            f"for (int {name} = {bound}; {name} >= 0; {name} -= 2) {{",
        )
        lines = self.nested(opening, inner)
        if self.world.chance(0.25):
            jump = f"    if ({self.condition(scope)}) {self.world.one_of('break', 'continue')};"
            lines.insert(self.dice.choice([1, -1]), *optional(jump))
        return lines

    def select(self, scope: Scope) -> Lines:
        """A switch picks a tuple of constants for what follows."""
        first, second = self.world.fresh("chosen"), self.world.fresh("chosen")
        lines = [
            f"{self.dice.choice(INTEGER_TYPES)} {first} = 1; unsigned {second} = 2;",
            f"switch ({self.world.one_of('checksum', self.leaf(scope))} % 6) {{",
        ]
        for label in ("case 0", "case 1 ... 2", "case 4", "default"):
            effect = self.world.one_of("", "", f"{self.target(scope)}->f0 = {self.constant()}; ")
            values = f"{first} = {self.constant()}; {second} = {self.mostly_constant(scope)};"
            lines += optional(f"{label}: {effect}{values}{' break;' * self.world.chance(0.8)}")
        scope.add("integer", first)
        scope.add("integer", second)
        return [*lines, "}", *self.call(scope)]

    def interpret(self, scope: Scope) -> Lines:
        """A loop that constant data drives."""
        name, inner = self.world.fresh("at"), scope.inner(5)
        if self.world.chance(0.5):
            opening = f"for (const char *{name} = {self.format(scope)}; *{name}; {name}++) {{"
            selector, labels = f"*{name}", ["'a'", "'b'", "'-'"]
            inner.add("integer", selector)
        else:
            start = self.table(scope)
            opening = f"for (const struct entry *{name} = {start}; {name}->kind; {name}++) {{"
            selector, labels = f"{name}->kind", ["1", "2", "3"]
            inner.add("integer", f"{name}->operand")
        lines = [f"{opening} switch ({selector}) {{"]
        for label in self.dice.sample(labels, 2):
            ending = self.world.one_of("} break;", "} break;", "} continue;", "}")
            lines += self.nested(f"case {label}: {{", inner.inner(), ending)
        return [*lines, "default: sum++; } }"]

    def unwind(self, scope: Scope) -> Lines:
        failure = f"if ({self.world.one_of('checksum & 6', self.condition(scope))}) fail();"
        if self.world.chance(0.3):
            return optional(failure)
        place = f"{self.target(scope)}->f0"
        return optional(f"{place} = {self.constant()};", failure, f"{place} = {self.constant()};")

    def catch(self, scope: Scope) -> Lines:
        if not self.world.is_cxx:
            arguments = f"hook{self.dice.randrange(2)}, {self.target(scope, durable=True)}"
            return optional(f"if (depth && spend()) protect({arguments}, depth - 1);")
        guard = f"scope_guard guard = {{{self.cell(scope)}, {self.constant()}}};"
        opening = f"try {{ handler_count counted; {guard * self.world.chance(0.5)}"
        calls = [f"    {line}" for line in self.call(scope.inner())]
        lines = self.nested(opening, scope.inner())[:-1] + calls
        looks = optional(*(f"    note(peek({pointer.text}));" for pointer in scope.pointers))
        handler = self.nested("} catch (unsigned) {", scope.inner())
        return [*lines, handler[0], *looks, *handler[1:]]
