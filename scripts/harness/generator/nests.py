"""Statements for objects that lead to objects, and for what is known of parts of values."""

from .expressions import Expressions
from .model import Scope

Lines = list[str]


class Nests(Expressions):
    """Each method returns one statement.  A holder only ever points to durable, writable objects."""

    def lasting(self, scope: Scope) -> str:
        return self.pointer(scope, writable=True, durable=True)

    def new_holder(self, scope: Scope) -> Lines:
        name, targets = self.world.fresh("holder"), [self.lasting(scope) for _ in range(3)]
        arguments = f"{', '.join(targets)}, {self.constant()}"
        text, line = self.dice.choice(
            [
                (f"(&{name})", f"struct holder {name}; hold(&{name}, {arguments});"),
                (f"(&{name})", f"struct holder {name}; hold(&{name}, {arguments});"),
                (name, f"struct holder *{name} = new_holder({arguments});"),
            ]
        )
        scope.add("holder", text)
        return [line]

    def rehold(self, scope: Scope) -> str:
        holder, other, target = self.holder(scope), self.holder(scope), self.lasting(scope)
        return self.world.one_of(
            f"{holder}->first = {target};",
            f"{holder}->slots[{self.dice.randrange(2)}] = {target};",
            f"{holder}->slots[{self.leaf(scope)} & 1] = {target};",
            f"if ({self.condition(scope)}) {holder}->first = {target};",
            f"{holder}->other = {other};",
            f"*{holder} = *{other};",
            f"swap_targets({holder});",
            f"poke_copy(*{holder}, {self.constant()});",
            f"poke_disguised({holder}, {self.constant()});",
            f"copy_bytes(&{holder}->slots[1], &{other}->first, sizeof(void *));",
            f"poke_held({holder}, {self.constant()});",
            f"link_then_fail({holder}, {target});",
        )

    def isolate(self, _: Scope) -> str:
        """Objects that nothing else has made escape, so that one lost pointer shows."""
        some = f"({self.unknown()} & 1)"
        changes = [
            "h.first = &b;",
            f"h.slots[{some}] = &a;",
            f"if {some} h.first = &b;",
            "swap_targets(&h);",
            f"poke_copy(h, {self.constant()});",
            f"poke_disguised(&h, {self.constant()});",
            f"poke_held(&h, {self.constant()});",
            f"poke_slot(&h, {some}, {self.constant()});",
            "copy_bytes(&h.slots[1], &h.first, sizeof(void *));",
            "relink(&h, &c, settings[1] + 1);",
        ]
        objects = " ".join(f"struct config {name} = preset;" for name in "abc")
        steps = " ".join(self.dice.choices(changes, k=self.dice.randint(1, 2)))
        last = self.world.one_of("poke_copy(h, 77);", "poke_slot(&h, 1, 77);", "", "")
        looks = " ".join(f"note(peek(&{name}));" for name in "abc")
        return f"{{ {objects} struct holder h; hold(&h, &a, &b, &b, 1); {steps} {last} {looks} }}"

    def stray(self, scope: Scope) -> str:
        """Stores at places that vary, whose type says what they cannot hit."""
        holder, value = self.holder(scope), self.mostly_constant(scope)
        return self.world.one_of(
            f"{holder}->cursor[(int)({self.leaf(scope)} & 1)] = {value};",
            f"{holder}->cursor[(int)({self.leaf(scope)} & 1) - 1] = {value};",
            f"{holder}->ring[{self.dice.randrange(4)}] = {value};",
            f"{holder}->count = {self.constant()};",
            f"note(pun_count({holder}, (int){self.unknown()}, {self.constant()}));",
            f"note(quotient(999, {holder}->ring[{self.dice.randrange(4)}]));",
            f"note(quotient(999, (unsigned){holder}->count));",
        )

    def flags(self, scope: Scope) -> str:
        place = self.world.one_of(
            f"{self.pointer(scope, True)}->f1", f"{self.holder(scope)}->flags"
        )
        bit = f"{1 << self.dice.randrange(5)}u"
        mixed = self.world.one_of(
            f"{self.constant()} | ({self.unknown()} & {bit})",
            f"{self.constant()} ^ ({self.unknown()} & 1) << {self.dice.randrange(4)}",
            f"(unsigned)(signed char)(checksum | 128 | {bit})",
            f"(checksum & 8 ? {self.constant()} : {self.constant()})",
            f"(unsigned)(signed char)({self.unknown()} * 40 | {bit}) >> {self.dice.randrange(9)}",
            f"(unsigned)((int)(checksum | {bit}) >> {self.dice.choice([1, 28, 30])})",
        )
        member = f"{self.pointer(scope, True)}->{self.world.one_of('low', 'high', 'sign')}"
        return self.world.one_of(
            f"{place} = {mixed};",
            f"if ({self.condition(scope)}) {place} |= {bit};",
            f"{place} &= ~{bit};",
            f"note(test_flags({place}));",
            f"note(test_flags({mixed}));",
            f"note(test_flags({mixed}));",
            f"{member} = {self.world.one_of(mixed, self.constant())};",
            f"note(test_fields({self.pointer(scope)}));",
        )

    def span(self, scope: Scope) -> str:
        array, other = f"{self.pointer(scope)}->array", f"{self.pointer(scope)}->array"
        start, length = self.dice.randrange(2), self.dice.randrange(3)
        return self.world.one_of(
            f"{{ const unsigned *q = {array} + {start}; note(sum_span(q, q + {length})); }}",
            f"{{ const unsigned *q = checksum & 2 ? {array} : 0; note(span_size(q, q ? q + 2 : 0)); }}",
            f"note(same_place({array} + {start}, {other} + {start}));",
            f"note(count_repeats({self.lasting(scope)}, {self.dice.randint(2, 4)}));",
        )

    def scratch(self, scope: Scope) -> str:
        size, way = self.dice.randint(2, 9), self.dice.randrange(5)
        return self.world.one_of(
            f"note(use_scratch({size}, {way}, {self.leaf(scope)}));",
            f"note(build_chain({self.dice.randint(2, 4)}, {self.constant()}));",
        )

    def refill(self, scope: Scope) -> str:
        """A store to shared memory, something that may undo it, and a call that reads it."""
        name, other = self.world.fresh("shared"), self.pointer(scope, writable=True)
        between = self.world.one_of(
            "",
            f"{other}->f0 = {self.constant()};",
            f"{other}->real = 2.0;",
            f"poke({other}, {self.constant()});",
            f"*{self.cell(scope)} = {self.constant()};",
            f"fill((unsigned char *){other}, 1, 3);",
        )
        shared = f"struct config *{name} = hide({self.world.one_of(other, self.lasting(scope))});"
        return f"{{ {shared} {name}->f0 = {self.constant()}; {between} note(peek({name})); }}"

    def frozen(self, scope: Scope) -> str:
        table = self.world.one_of("lazy_table()", "startup_table")
        uses = [f"note(weigh({table}, {self.leaf(scope)}));"] * 5
        return self.world.one_of(*uses, f"{table}.weights[1] = {self.constant()};")

    def string(self, scope: Scope) -> str:
        return f"note(use_labelled({self.dice.randrange(4)}, {self.mostly_constant(scope)}));"
