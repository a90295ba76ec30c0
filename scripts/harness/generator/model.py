"""What the generator knows about the program it is writing."""

import random
from dataclasses import dataclass, field, replace

INTEGER_TYPES = ["unsigned"] * 4 + ["int", "unsigned char", "signed char", "short", "long long"]
CONSTANTS = [0, 0, 1, 1, 2, 2, 3, 3, 4, 5, 7, 8, 16, 127, 128, 255, 256, 65535, 2**31, 2**32 - 1]
REALS = ["0.0", "-0.0", "1.5", "2.0", "-2.5"]
OPERATIONS, TABLES, SETTINGS = 3, 3, 4


@dataclass(frozen=True)
class Pointer:
    """An expression that points to a `struct config`, or what a parameter demands of one."""

    text: str
    writable: bool = True
    durable: bool = True


@dataclass(frozen=True)
class Parameter:
    kind: str  # pointer, value, integer, cell, operation, table, format, real, shape or holder
    name: str
    declaration: str
    demands: Pointer = Pointer("")


@dataclass
class Function:
    name: str
    parameters: list[Parameter]  # each function also takes `depth`, last
    returns: str
    prefix: str
    cost: int = 0  # a bound on the statements that one call executes; 0 until it has a body

    def signature(self) -> str:
        declarations = [*(parameter.declaration for parameter in self.parameters), "unsigned depth"]
        return f"{self.prefix}{self.returns} {self.name}({', '.join(declarations)})"


@dataclass
class Scope:
    pointers: list[Pointer]
    names: dict[str, list[str]]  # by the kinds of Parameter
    repeats: int = 1  # how often the enclosing loops run, at most
    nesting: int = 0

    def add(self, kind: str, name: str) -> None:
        self.names = {**self.names, kind: [*self.names.get(kind, []), name]}

    def inner(self, repeats: int = 1) -> "Scope":
        return replace(
            self,
            pointers=[*self.pointers],
            repeats=self.repeats * repeats,
            nesting=self.nesting + 1,
        )


@dataclass
class World:
    dice: random.Random
    is_cxx: bool
    features: set[str]
    types: list[str]  # of the fields f0, f1, ...; f0 and f1 are unsigned
    focus: list[str]  # the fields that this program mostly uses, so that reads meet writes
    functions: list[Function] = field(default_factory=list)
    statics: list[Pointer] = field(default_factory=list)
    serial: int = 0

    def chance(self, probability: float) -> bool:
        return self.dice.random() < probability

    def sometimes(self, feature: str, probability: float) -> bool:
        return feature in self.features and self.chance(probability)

    def one_of(self, *texts: str) -> str:
        return self.dice.choice(texts)

    def fresh(self, stem: str) -> str:
        self.serial += 1
        return f"{stem}{self.serial}"
