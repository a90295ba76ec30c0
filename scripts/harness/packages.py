"""Debian source packages for `ramet optimize`, each with its own build and an input generator."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass

LATIN = "etaoinshrdlucmfwypvbgk"
HEBREW = "".join(map(chr, range(0x5D0, 0x5EB)))
ARABIC = "".join(map(chr, range(0x627, 0x63B)))


def words(chance: random.Random, count: int, letters: str = LATIN) -> str:
    return " ".join("".join(chance.choices(letters, k=chance.randint(2, 9))) for _ in range(count))


def markdown(chance: random.Random) -> Iterator[str]:
    spans = ["{}"] * 6 + ["*{}*", "**{}**", "`{}`", "[{}](/page.html)", "{} &amp;", "{},\n"]
    blocks = ["{}"] * 5 + ["## {}", "- {}", "1. {}", "> {}", "```c\n{}\n```"]
    for _ in range(60_000):
        parts = (
            chance.choice(spans).format(words(chance, 3)) for _ in range(chance.randint(1, 12))
        )
        yield chance.choice(blocks).format(" ".join(parts)) + "\n"


def mixed_scripts(chance: random.Random) -> Iterator[str]:
    for _ in range(30_000):
        runs = (words(chance, 3, chance.choice([LATIN, HEBREW, ARABIC])) for _ in range(4))
        yield chance.choice([" ", ", ", " (12) "]).join(runs)


def yaml(chance: random.Random) -> Iterator[str]:
    for number in range(50_000):
        yield f"- id: {number}\n  name: {words(chance, 2)}\n  note: '{words(chance, 6)}'"
        yield f"  tags: [{words(chance, chance.randint(1, 5)).replace(' ', ', ')}]"
        yield f"  size:\n    width: {chance.random():.3f}\n    height: {chance.randint(1, 999)}"


def xml(chance: random.Random) -> Iterator[str]:
    yield "<catalog>"
    for number in range(100_000):
        yield f'  <item id="{number}" kind="{words(chance, 1)}">'
        for name in chance.sample(["title", "author", "note", "place"], chance.randint(1, 4)):
            yield f"    <{name}>{words(chance, chance.randint(1, 6))}</{name}>"
        yield "  </item>"
    yield "</catalog>"


def tcl(chance: random.Random) -> Iterator[str]:
    yield f"set text {{{words(chance, 60_000, LATIN[:6])}}}"
    yield """
        proc fibonacci {n} {
            expr {$n < 2 ? $n : [fibonacci [expr {$n - 1}]] + [fibonacci [expr {$n - 2}]]}
        }
        proc survey {text} {
            foreach word $text {
                dict incr counts $word
                lappend groups([string length $word]) [string toupper [string reverse $word]]
                if {[regexp {^[aeo].*n$} $word]} { append found [format %s, $word] }
            }
            list [dict size $counts] [lindex [lsort $groups(5)] 9] [string length $found]
        }
        puts "[survey $text] [fibonacci 24]"
    """


def sql(chance: random.Random) -> Iterator[str]:
    """A statement on each line: loading, joins, sorts, text, JSON and a stored procedure."""
    yield "create table shops (id int primary key, town text, tags jsonb)"
    yield "create table sales (id serial, shop int, price numeric(8, 2), day date, note text)"
    for shop in range(2_000):
        tags = f'{{"kind": "{words(chance, 1, LATIN[:3])}", "staff": {chance.randint(1, 40)}}}'
        yield f"insert into shops values ({shop}, '{words(chance, 1, LATIN[:2])}', '{tags}')"
    for _ in range(600):
        rows = (
            f"({chance.randrange(2_000)}, {chance.uniform(1, 500):.2f}, "
            f"date '2020-01-01' + {chance.randrange(900)}, '{words(chance, 4)}')"
            for _ in range(100)
        )
        yield f"insert into sales (shop, price, day, note) values {', '.join(rows)}"
    yield "create index on sales (shop, day)"
    yield "create index on sales (note)"
    yield "analyze"
    yield (
        "create function steps(n bigint) returns int language plpgsql as $$ declare count int := 0; "
        "begin while n > 1 loop n := case n % 2 when 0 then n / 2 else 3 * n + 1 end; "
        "count := count + 1; end loop; return count; end $$"
    )
    for _ in range(5):
        letters = words(chance, 1, LATIN[:4])[:2]
        yield (
            "select town, sum(price), count(distinct day) from sales join shops on shops.id = shop "
            f"where (tags->>'staff')::int > {chance.randrange(9)} group by 1 order by 2 desc, 1 limit 3"
        )
        yield f"select count(*), min(upper(note)) from sales where note ~ '{letters}[a-m]+ '"
        yield (
            "select max(total) from (select sum(price) over (partition by shop order by day, id) "
            "as total from sales) as running"
        )
        yield f"select max(steps(n + {chance.randrange(9_999)})) from generate_series(1, 500) as n"
    for _ in range(3_000):
        yield f"select count(*), avg(price) from sales where shop = {chance.randrange(2_000)}"


@dataclass(frozen=True)
class Package:
    system: str
    configure: str  # once, before Ramet comes in
    build: str
    program: str  # takes an input file
    test: str
    write_input: Callable[[random.Random], Iterator[str]]
    is_large: bool = False  # it is built only when it is named


PACKAGES = {
    "cmark": Package(
        "CMake",
        "cmake -B out",
        "cmake --build out --clean-first",
        "out/src/cmark",
        "ctest --test-dir out",
        markdown,
    ),
    # Meson builds at -O0 by default.
    "fribidi": Package(
        "Meson",
        "meson setup out -Ddocs=false --buildtype=debugoptimized",
        "ninja -C out clean && ninja -C out",
        "out/bin/fribidi",
        "meson test -C out",
        mixed_scripts,
    ),
    "jimtcl": Package(
        "Make",
        "./configure",
        "make clean && make",
        "./jimsh",
        "make test",
        tcl,
    ),
    "libyaml": Package(
        "Autotools",
        "./bootstrap && ./configure",
        "make clean && make",
        "tests/run-loader",
        "make check",
        yaml,
    ),
    # It refuses to run as root.  Each run gets a new database, and one process serves it.  With
    # enable_coverage, make does not object that GCC's profiler makes libpq call exit.
    "postgresql-15": Package(
        "Autotools",
        './configure --without-readline --prefix="$PWD/out"',
        'make clean && make -j"$(nproc)" enable_coverage=yes && make install',
        """sh -c 'data=$(mktemp -d) && out/bin/initdb --no-sync --no-locale "$data" >/dev/null 2>&1 &&
            out/bin/postgres --single -F -D "$data" -c log_checkpoints=off postgres <"$0" &&
            rm -r "$data"'""",
        "make check && make -C src/test/isolation check && make -C src/pl check",
        sql,
        is_large=True,
    ),
    # Its Makefile gives no -O, which would make the gain look far greater.
    "tinyxml2": Package(
        "Make",
        "true",
        "make clean && make CXXFLAGS='-O2 -fPIC'",
        "./xmltest",
        "make test",
        xml,
    ),
}
