"""Whole programs: tables, constructors, workers, and the scenarios that own the objects."""

import random
from dataclasses import dataclass
from pathlib import Path

from .expressions import BINARY, Expressions
from .model import (
    INTEGER_TYPES,
    OPERATIONS,
    REALS,
    SETTINGS,
    TABLES,
    Function,
    Parameter,
    Pointer,
    Scope,
    World,
)
from .nests import Lines
from .statements import Statements, optional

FEATURES = [
    *("allocation", "bytes", "callbacks", "cells", "copies", "escapes", "hooks", "identity"),
    *("links", "merges", "opaque", "reals", "recursion", "round trips", "selects", "settings"),
    *("shapes", "statics", "tables", "unwinding", "values"),
    *("flags", "frozen", "nests", "refills", "scratch", "spans", "strays", "strings"),
]
RARE_MEMBERS = [
    *("inner.x", "inner.y", "array[]", "low", "high", "sign"),
    *("both.word", "both.whole", "both.halves[1]", "both.bytes[]"),
]
# For each optional kind of parameter: the feature that allows it, and its type.
PARAMETER_KINDS = {
    "value": ("values", "struct config "),
    "cell": ("cells", "unsigned *"),
    "operation": ("callbacks", "operation_t "),
    "table": ("tables", "const struct entry *"),
    "format": ("tables", "const char *"),
    "real": ("reals", "double "),
    "shape": ("shapes", "shape *"),
    "holder": ("nests", "struct holder *"),
}
PRELUDE = (
    Path(__file__)
    .with_name("nests.h")
    .read_text()
    .replace('#include "prelude.h"\n', Path(__file__).with_name("prelude.h").read_text())
)


@dataclass(frozen=True)
class Program:
    """Takes a number as its only argument, and prints a checksum."""

    suffix: str
    text: str


def generate(seed: int, for_training: bool = False) -> Program:
    dice = random.Random(seed)
    is_cxx = dice.random() < 0.25
    density = dice.choice([0.15, 0.25, 0.4])
    features = {feature for feature in FEATURES if dice.random() < density}
    if for_training:
        features.add("settings")
    if not is_cxx:
        features -= {"shapes", "frozen", "strings"}
    elif dice.random() < 0.7:
        features.add(dice.choice(["shapes", "unwinding", "frozen"]))
    if "strays" in features or dice.random() < 0.2:
        features.add("nests")
    types = ["unsigned", "unsigned", *dice.choices(INTEGER_TYPES, k=dice.randint(1, 3))]
    focus = [f"f{i}" for i in range(len(types))] + [
        "f0",
        *dice.sample(RARE_MEMBERS, dice.randint(1, 3)),
    ]
    lines = Writer(World(dice, is_cxx, features, types, focus)).program()
    heading = f"/* Seed {seed}: {', '.join(sorted(features))}. */"
    return Program(".cc" if is_cxx else ".c", "\n".join([heading, *lines, ""]))


def define(signature: str, body: Lines) -> Lines:
    return [signature, "{", *(f"    {line}" for line in body), "}"]


class Writer(Expressions):
    def program(self) -> Lines:
        world = self.world
        fields = " ".join(f"{type} f{i};" for i, type in enumerate(world.types) if i > 1)
        world.statics = [Pointer("(&global0)"), Pointer("(&global1)")]
        world.statics += [Pointer("((struct config *)&preset)", writable=False)]
        world.functions = [self.declare(f"work{i}") for i in range(self.dice.randint(2, 5))]
        uses = [
            f"#define USES_{name.upper()}"
            for name in ("frozen", "strings")
            if name in world.features
        ]
        lines = [f"#define FIELDS {fields}", *uses, PRELUDE, *self.data(), *self.constructors()]
        lines += [f"{function.signature()};" for function in world.functions]
        for function in world.functions:
            lines += self.worker(function)
        for number in range(2):
            lines += self.hook(number)
        return lines + self.main()

    def linkage(self) -> str:
        return self.world.one_of(*["VISIBLE "] * 5, "static ", "__attribute__((noinline)) ")

    def data(self) -> Lines:
        """What ends in 0 is writable, but most programs never write it."""
        lines = [f"static void hook{i}(struct config *, unsigned);" for i in range(2)]
        parameters = "(unsigned a, unsigned b)"
        operations = [
            f"{self.linkage()}unsigned operation{i}{parameters}" for i in range(OPERATIONS)
        ]
        lines += [f"{signature};" for signature in operations]
        for i in range(TABLES):
            entries = (
                f"{{{self.dice.randint(1, 3)}, {self.dice.randint(-2, 9)}}}" for _ in range(4)
            )
            lines += [
                f"static {'const ' * bool(i)}struct entry table{i}[5] = {{{', '.join(entries)}}};"
            ]
        for i in range(2):
            lines += [
                f"static {'const ' * i}struct methods methods{i} = {{operation{i}, table{i}}};"
            ]
        lines += [f"static struct config spare = {self.initializer('&spare')};"]
        for declaration in (
            "struct config global0",
            "struct config global1",
            "const struct config preset",
        ):
            lines += [f"static {declaration} = {self.initializer()};"]
        for signature in operations:
            watched = self.world.one_of("global0.f0", "global1.f1", "level", "mode")
            extra = watched if self.world.sometimes("statics", 0.5) else self.constant()
            lines += [
                f"{signature} {{ return {self.dice.choice(BINARY).format('a', 'b')} + {extra}; }}"
            ]
        return lines + ["static square unit_square(1);"] * ("shapes" in self.world.features)

    def pointer_members(self, following: str = "&spare") -> dict[str, str]:
        return {
            "real": self.dice.choice(REALS),
            "operation": f"operation{self.dice.randrange(OPERATIONS)}",
            "hook": f"hook{self.dice.randrange(2)}",
            "methods": f"&methods{self.dice.randrange(2)}",
            "next": following,
            "cell": "&spare_cell",
        }

    def initializer(self, following: str = "&spare") -> str:
        def small() -> str:
            return str(self.dice.randrange(8))

        integers = [f"({type}){self.constant()}" for type in self.world.types]
        integers += [
            f"{{{small()}, {small()}}}",
            f"{{{small()}, {small()}}}",
            small(),
            small(),
            "-3",
        ]
        integers += [f"{{{self.constant()}}}"]
        return f"{{{', '.join([*integers, *self.pointer_members(following).values()])}}}"

    def constructors(self) -> Lines:
        world = self.world
        members = [f"f{i}" for i in range(len(world.types))]
        members += [
            "inner.x",
            "inner.y",
            "array[0]",
            "array[1]",
            "array[2]",
            "low",
            "high",
            "sign",
            "both.word",
        ]
        body = []
        if world.chance(0.4):
            body = [world.one_of("__builtin_memset(p, 0, sizeof *p);", "*p = preset;")]
            members = self.dice.sample(members, len(members) // 2)
        values = ["a", "b", "a + b", "a * 2 + 1", "b ? b : 4"]
        body += [f"p->{member} = {world.one_of(*values, self.constant())};" for member in members]
        body += [f"p->{member} = {value};" for member, value in self.pointer_members().items()]
        failure = world.one_of("b == 3", "checksum % 5 == 0", f"{self.unknown()} & 1")
        two = "unsigned a, unsigned b"
        return [
            *define(f"{self.linkage()}void init(struct config *p, {two})", body),
            *define(
                f"{self.linkage()}int try_init(struct config *p, {two})",
                [f"if ({failure}) {{ p->f1 = 6; return -1; }}", "init(p, a, b);", "return 0;"],
            ),
            *define(
                f"{self.linkage()}struct config make({two})",
                ["struct config made;", "init(&made, a, b);", "return made;"],
            ),
            *define(
                f"{self.linkage()}struct config *create({two})",
                [
                    f"struct config *p = (struct config *){self.allocation()};",
                    "init(p, a, b);",
                    *optional(world.one_of("saved = p;", "p->next = p;", "p->cell = &p->f0;"))
                    * world.sometimes("escapes", 0.5),
                    "return p;",
                ],
            ),
        ]

    def allocation(self) -> str:
        allocators = ["__builtin_malloc", "allocate", "allocate_zeroed", "allocate_twice"]
        return f"{self.dice.choice(allocators)}(sizeof(struct config))"

    def declare(self, name: str) -> Function:
        world, parameters = self.world, []
        for _ in range(self.dice.choice([1, 1, 2])):
            demands = Pointer("", world.chance(0.7), world.chance(0.5))
            own = world.fresh("p")
            type = world.one_of(
                "struct config *", "struct config *", "const struct config *", "void *"
            )
            parameters += [Parameter("pointer", own, type + own, demands)]
        for _ in range(self.dice.randint(0, 2)):
            own = world.fresh("n")
            parameters += [Parameter("integer", own, f"{self.dice.choice(INTEGER_TYPES)} {own}")]
        for kind, (feature, type) in PARAMETER_KINDS.items():
            if world.sometimes(feature, 0.6):
                own = world.fresh(kind[:2])
                parameters += [Parameter(kind, own, type + own)]
        self.dice.shuffle(parameters)
        returns = world.one_of("unsigned", "unsigned", "void")
        if world.sometimes("values", 0.3):
            returns = "struct config"
        elif world.sometimes("round trips", 0.4):
            returns = "struct config *"
        prefix = "OPAQUE " if world.sometimes("opaque", 0.2) else self.linkage()
        return Function(name, parameters, returns, prefix)

    def worker(self, function: Function) -> Lines:
        scope, statements = Scope([], {}), Statements(self.world, function)
        for parameter in function.parameters:
            demands = parameter.demands
            if parameter.kind == "pointer":
                text = f"((struct config *){parameter.name})"
                scope.pointers.append(Pointer(text, demands.writable, demands.durable))
            elif parameter.kind == "value":
                scope.pointers.append(Pointer(f"(&{parameter.name})", durable=False))
            else:
                scope.add(parameter.kind, parameter.name)
        body = ["unsigned sum = 0;", *statements.block(scope, self.dice.randint(2, 5))]
        body += [*statements.read(scope), "note(sum);", f"return {statements.result(scope)};"]
        function.cost = statements.cost
        return define(function.signature(), body)

    def hook(self, number: int) -> Lines:
        statements = Statements(self.world, Function(f"hook{number}", [], "void", ""))
        scope, body = Scope([Pointer("p")], {}, nesting=2), []
        if self.world.features & {"hooks", "unwinding"}:
            body = statements.write(scope) * self.world.chance(0.5) + statements.block(scope, 2)
            body += statements.unwind(scope) * self.world.sometimes("unwinding", 0.7)
        signature = f"static void hook{number}(struct config *p, unsigned depth)"
        return define(signature, [f"unsigned sum = {number};", *body, "note(sum);"])

    def new_object(self, scope: Scope) -> Lines:
        name = self.world.fresh("object")
        values = f"{self.mostly_constant(scope)}, {self.mostly_constant(scope)}"
        local, heap = f"struct config {name}", f"struct config *{name}"
        ways = [
            (f"(&{name})", f"{local} = {self.initializer()};"),
            (f"(&{name})", f"{local}; init(&{name}, {values});"),
            (f"(&{name})", f"{local}; init(&{name}, {values});"),
            (f"(&{name})", f"{local} = make({values});"),
            (f"(&{name})", f"{local}; if (try_init(&{name}, {values})) init(&{name}, 5, 1);"),
            (f"(&{name})", f"{local} = preset; note(try_init(&{name}, {values}));"),
            (f"({name} + 1)", f"{local}[2]; init({name} + 1, {values}); init({name}, 2, 9);"),
            (name, f"{heap} = create({values});"),
            (name, f"{heap} = (struct config *){self.allocation()}; init({name}, {values});"),
            # One allocation site, but two objects.
            (
                name,
                f"{heap} = 0; for (unsigned i = 0; i < 2 + (settings[0] & 1); i++) "
                f"{{ struct config *p = create(i ? 7 : 3, 2); if (!i) {name} = p; }}",
            ),
        ]
        if self.world.is_cxx:
            ways += [(name, f"{heap} = new config(make({values}));")]
        if self.world.sometimes("settings", 0.7):
            # Only a training run can tell what this one holds.
            ways = [(name, f"{heap} = hide(create({self.unknown()}, {self.unknown()}));")]
        text, line = self.dice.choice(ways)
        scope.pointers.append(Pointer(text))
        return [line]

    def scenario(self, function: Function) -> Lines:
        world, scope = self.world, Scope([], {})
        statements = Statements(world, function)
        lines = [f"unsigned sum = 0, depth = {self.dice.randint(1, 3)};"]
        for _ in range(self.dice.randint(1, 3)):
            lines += self.new_object(scope)
        for _ in range(self.dice.randint(1, 2) * ("nests" in world.features)):
            lines += statements.new_holder(scope)
        if "cells" in world.features:
            lines += [f"unsigned cell = {self.constant()};"]
            scope.add("cell", "(&cell)")
        if "shapes" in world.features:
            lines += [f"{world.one_of('shape', 'square', 'sign')} figure({self.constant()});"]
            scope.add("shape", "(&figure)")
        if "escapes" in world.features:
            lines += statements.escape(scope)
        lines += statements.block(scope, self.dice.randint(2, 4), calls=40)
        if world.chance(0.4):
            # Enough calls for a training run to see dominant values.
            lines += statements.nested("for (int round = 0; round < 20; round++) {", scope.inner(4))
        lines += statements.call(scope)
        if "unwinding" in world.features:
            lines += statements.catch(scope)
        looks = [f"note(peek({pointer.text}));" for pointer in scope.pointers if world.chance(0.5)]
        return [*lines, *optional(*looks), "note(sum);"]

    def main(self) -> Lines:
        world = self.world
        reset = ["fuel = 40;", "saved = &spare;", "saved_inner = &spare.inner;"]
        reset += ["saved_cell = &spare_cell;", "disguised = (size_t)&spare ^ 64;"]
        reset += ["hold(&spare_holder, &spare, &spare, &spare, 0);"]
        for name in ("spare", "global0", "global1"):
            reset += [f"{name}.next = &spare;", f"{name}.cell = &spare_cell;"]
        lines = define("VISIBLE void forget_pointers(void)", reset)
        body = [
            "unsigned input = argc > 1 ? (unsigned char)argv[1][0] : 0;",
            # Some settings are the same for every input, and some are not.
            f"for (unsigned i = 0; i < {SETTINGS}; i++) settings[i] = (input * (i & 1) + argc * i + {self.dice.randrange(9)}) % 9;",
        ]
        for number in range(self.dice.randint(1, 2)):
            function = Function(f"scenario{number}", [], "void", "")
            lines += define(f"{self.linkage()}void {function.name}(void)", self.scenario(function))
            body += ["forget_pointers();", *self.set_up_statics(), *optional(f"{function.name}();")]
        body += ["forget_pointers();"]
        if world.chance(0.4):
            body += [*self.set_up_statics(), *self.scenario(Function("main", [], "int", ""))]
        body += ['__builtin_printf("%08x\\n", checksum);', "return 0;"]
        return lines + define("int main(int argc, char **argv)", body)

    def set_up_statics(self) -> Lines:
        values = f"{self.constant()}, {self.constant()}"
        ways = [
            f"init(&global0, {values});",
            f"mode = {self.constant()};",
            f"try_init(&global1, {values});",
        ]
        ways += [f"if ({self.unknown()} & 1) level = 5;"]
        return optional(*(way for way in ways if self.world.sometimes("statics", 0.35)))
