"""Expressions without side effects.  Every integer expression has type unsigned."""

from collections.abc import Callable

from .model import CONSTANTS, OPERATIONS, REALS, SETTINGS, TABLES, Pointer, Scope, World

UNARY = [
    "~{0}",
    "(0u - {0})",
    "(unsigned)!{0}",
    "(unsigned)(signed char){0}",
    "(unsigned)(unsigned short){0}",
    "(unsigned)((int){0} % -3)",
    "(unsigned)((long long)(int){0} >> 33)",
    "(unsigned)__builtin_llabs((int){0})",
    "(unsigned)__builtin_popcount({0})",
    "(unsigned)__builtin_clz({0} | 1)",
    "(unsigned)__builtin_ffs((int){0})",
    "__builtin_bswap32({0})",
]
BINARY = [
    *(f"({{0}} {operator} {{1}})" for operator in "++-*&|^"),
    "({0} << ({1} & 31))",
    "({0} >> ({1} & 31))",
    "(unsigned)((int){0} >> ({1} & 31))",
    "(unsigned)((int){0} / (int)({1} % 9 + 1))",
    "(unsigned)((unsigned long long){0} * {1} >> 32)",
    "(unsigned)((int){0} < (int){1})",
    "(unsigned)__builtin_mul_overflow_p((int){0}, {1}, (short)0)",
    "quotient({0}, {1})",
    "quotient({0}, {1})",
    "least({0}, {1})",
    "rotate({0}, {1})",
]
FORMATS = ['""', '"a"', '"ab"', '"2a-b"', '"\\377b\\0a"', '"ba-" + 1', "spelling"]


class Expressions:
    def __init__(self, world: World) -> None:
        self.world = world
        self.dice = world.dice

    def constant(self) -> str:
        return f"{self.dice.choice(CONSTANTS)}u"

    def unknown(self) -> str:
        """Fixed during one run, so that training sees it, but different between runs."""
        return f"settings[{self.dice.randrange(SETTINGS)}]"

    def mostly_constant(self, scope: Scope) -> str:
        if self.world.sometimes("settings", 0.35):
            return self.unknown()
        if self.world.sometimes("selects", 0.25):
            return f"({self.condition(scope)} ? {self.constant()} : {self.constant()})"
        return self.constant() if self.world.chance(0.7) else self.integer(scope, 1)

    def named(self, scope: Scope, kind: str, *others: str) -> str:
        names = scope.names.get(kind, [])
        return self.dice.choice(
            names if names and (not others or self.world.chance(0.7)) else others
        )

    def pointer(self, scope: Scope, writable: bool = False, durable: bool = False) -> str:
        def fits(pointer: Pointer) -> bool:
            return pointer.writable >= writable and pointer.durable >= durable

        world = self.world
        shared = [pointer.text for pointer in world.statics if fits(pointer)]
        own = [pointer.text for pointer in scope.pointers if fits(pointer)]
        chosen = self.dice.choice(own if own and not world.sometimes("statics", 0.25) else shared)
        if world.sometimes("escapes", 0.15):
            return world.one_of(
                "saved", "((struct config *)(disguised ^ 64))", "outer(saved_inner)"
            )
        if scope.names.get("holder") and world.sometimes("nests", 0.35):
            slot = world.one_of("first", "first", "slots[0]", "slots[1]", "slots[checksum & 1]")
            return f"{self.holder(scope)}->{slot}"
        if world.sometimes("links", 0.15):
            return f"{self.pointer(scope)}->next"
        if world.sometimes("merges", 0.15):
            other = self.pointer(scope, writable, durable)
            test = world.one_of("checksum & 4", f"{self.unknown()} & 1", self.constant())
            return world.one_of(
                f"({test} ? {chosen} : {other})", f"pick({test}, {chosen}, {other})"
            )
        if world.sometimes("round trips", 0.15):
            return world.one_of(f"outer(&{chosen}->inner)", f"same({chosen})", f"hide({chosen})")
        return chosen

    def holder(self, scope: Scope) -> str:
        holder = self.named(scope, "holder", "(&spare_holder)")
        return f"{holder}->other" if self.world.chance(0.2) else holder

    def member(self, scope: Scope) -> str:
        name = self.dice.choice(self.world.focus)
        index = self.dice.choice(["0", "1", "2", f"{self.leaf(scope, loads=False)} % 3"])
        return name.replace("[]", f"[{index}]")

    def cell(self, scope: Scope, durable: bool = False) -> str:
        """A writable `unsigned *`."""
        if not durable and scope.names.get("cell") and self.world.chance(0.6):
            return self.named(scope, "cell")
        if self.world.sometimes("escapes", 0.3):
            return self.world.one_of("saved_cell", f"{self.pointer(scope)}->cell")
        if self.world.sometimes("statics", 0.3):
            return "&level"
        member = self.world.one_of("f0", "f1", "inner.x", "array[1]")
        return f"(&{self.pointer(scope, True, durable)}->{member})"

    def operation(self, scope: Scope) -> str:
        literal = f"operation{self.dice.randrange(OPERATIONS)}"
        loaded = f"{self.pointer(scope)}->{self.world.one_of('operation', 'methods->operation')}"
        return self.named(scope, "operation", literal, loaded)

    def table(self, scope: Scope) -> str:
        """At least three entries and then a terminator."""
        literal = f"table{self.dice.randrange(TABLES)}"
        loaded = f"{self.pointer(scope)}->methods->table"
        return self.named(scope, "table", literal, f"({literal} + 1)", loaded)

    def format(self, scope: Scope) -> str:
        return self.named(scope, "format", *FORMATS)

    def real(self, scope: Scope) -> str:
        return self.named(scope, "real", *REALS, f"{self.pointer(scope)}->real")

    def leaf(self, scope: Scope, loads: bool = True) -> str:
        if loads and self.world.chance(0.55):
            return f"(unsigned){self.pointer(scope)}->{self.member(scope)}"
        if loads and scope.names.get("cell") and self.world.chance(0.4):
            return f"(*{self.named(scope, 'cell')})"
        if self.world.sometimes("statics", 0.2):
            return self.world.one_of("level", "mode")
        if scope.names.get("integer") and self.world.chance(0.7):
            return f"(unsigned){self.named(scope, 'integer')}"
        return self.world.one_of(self.constant(), self.constant(), "sum", self.unknown(), "depth")

    def integer(self, scope: Scope, size: int = 2) -> str:
        world = self.world
        if size == 0 or world.chance(0.25):
            return self.leaf(scope)
        a, b = self.integer(scope, size - 1), self.integer(scope, size - 1)
        if world.sometimes("callbacks", 0.2):
            return f"{self.operation(scope)}({a}, {b})"
        if world.sometimes("tables", 0.15):
            return f"(unsigned){self.table(scope)}[{a} % 3].{world.one_of('kind', 'operand')}"
        if world.sometimes("reals", 0.15):
            return f"classify({self.real(scope)})"
        if world.sometimes("bytes", 0.1):
            return f"(unsigned)((const unsigned char *){self.pointer(scope)})[{a} % 8]"
        if scope.names.get("shape") and world.chance(0.3):
            return f"{self.named(scope, 'shape')}->area({a})"
        if world.chance(0.1):
            return f"({self.condition(scope)} ? {a} : {b})"
        return self.dice.choice(UNARY if world.chance(0.2) else BINARY).format(a, b)

    def condition(self, scope: Scope) -> str:
        world = self.world
        if world.sometimes("identity", 0.3):
            makers: list[Callable[[Scope], str]] = [self.pointer, self.operation, self.table]
            make = self.dice.choice(makers)
            return f"{make(scope)} {world.one_of('==', '!=')} {make(scope)}"
        if world.chance(0.3):
            return world.one_of("checksum & 16", "checksum % 7 == 0", f"{self.unknown()} & 1")
        return f"{self.leaf(scope)} {world.one_of('==', '!=', '<', '>=', '&')} {self.constant()}"
