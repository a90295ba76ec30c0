"""Random programs aimed at a specializer's soundness.

Each program configures a few structs, passes them through a call graph, and prints a checksum of
all it read.  Most fields stay constant, so Ramet has much to fold; now and then one changes in a
way that is easy to overlook.  Each program uses a random subset of those ways, because a program
that used them all would leave nothing constant.

The programs have no undefined behaviour:
- arithmetic is unsigned or guarded, and expressions have no side effects;
- a pointer is stored only if it is `durable`, that is, valid until its scenario ends;
- calls go to earlier functions, and every other call spends from a global fuel.
Any line that ends in OPTIONAL can be deleted without breaking these rules.
"""

from .program import Program, generate
from .statements import OPTIONAL

__all__ = ["OPTIONAL", "Program", "generate"]
