"""`ramet show` and `ramet merge`, and the files that the commands refuse."""

import pytest
from toolchain import RAMET

PROFILE = """
    ramet-profile 1
    function main app.cc 40
      call 1 3:17 _Z3geti
      call 2 4:17 _Z3geti
    function _Z3geti my%20lib%1B.cc 12
      call 3 2:15 _Znwm
    context 1 3 _Znwm allocations=10 bytes=100 accesses=9000 lifetime=5
    context 2 3 _Znwm allocations=10 bytes=300 accesses=10 lifetime=7
    end
"""
STACK = "main;get(int);operator new(unsigned long)"


def folded(tools, *arguments):
    return tools.run(RAMET, "show", "--folded", *arguments).stdout.splitlines()


def test_show_gives_the_heaviest_with_names_and_lines(tools):
    tools.write("a", PROFILE)
    shown = tools.run(RAMET, "show", "--top=1", "a").stdout
    assert "cold: 300 bytes in 10 allocations" in shown
    assert "    get(int) at my lib?.cc:14:15\n    main at app.cc:44:17\n" in shown
    assert "1 more contexts" in shown
    assert "hot: 100 bytes" in tools.run(RAMET, "show", "-n1", "--by=accesses", "a").stdout
    assert folded(tools, "a") == [f"{STACK} [hot] 100", f"{STACK} [cold] 300"]


def test_merge_weighs_and_may_replace_its_input(tools):
    tools.write("a", PROFILE)
    tools.write("many/b", PROFILE)
    tools.write("many/.draft", "ramet-pro")
    tools.run(RAMET, "merge", "-o", "a", "--weight=2.5", "a", "many")
    assert folded(tools, "a") == [f"{STACK} [hot] 350", f"{STACK} [cold] 1050"]
    assert tools.run(RAMET, "merge", "a").stdout == (tools.directory / "a").read_text()


def test_a_corrupt_file_is_named_and_the_rest_are_kept(tools):
    tools.write("many/good", PROFILE)
    tools.write("many/short", PROFILE[:-40])
    tools.write("many/wrong", PROFILE.replace("context 2", "context 9"))
    result = tools.run(RAMET, "merge", "-o", "out", "many", "absent", check=False)
    assert result.returncode == 1
    assert result.stderr.splitlines() == [
        "ramet: many/short:7: the file is truncated: it has no 'end' record",
        "ramet: many/wrong:8: call 9 is not defined above",
        "ramet: absent: No such file or directory",
    ]
    assert folded(tools, "out") == folded(tools, "many/good")


@pytest.mark.parametrize(
    ("command", "start", "size", "refusal"),
    [
        ("show", "ramet-profile 1\n", 2**31 + 1, ": a profile may have at most 2147483648 bytes"),
        ("show", "ramet-profile 1\n", 2**31, ":2: a line may have at most 1048576 bytes"),
        (
            "show",
            "ramet-profile 3\n",
            100,
            ":1: format version 3 is unknown; this Ramet reads up to version 2",
        ),
        (
            "show",
            "ramet-profile 1\nfunction \0\n",
            100,
            ":2: expected a function's name, found the control character 0",
        ),
        ("opt", "function @f v\n", 2**28 + 1, ": text IR is limited to 256 MiB"),
        ("opt", "function @f v\n", 100, ": this is not text: it holds a NUL byte"),
    ],
)
def test_oversized_newer_and_binary_files_are_refused(tools, command, start, size, refusal):
    with tools.write("input", start).open("r+") as file:
        file.truncate(size)
    result = tools.run(RAMET, command, "input", check=False)
    assert (result.returncode, result.stderr) == (1, f"ramet: input{refusal}\n")


def test_a_failed_merge_leaves_the_old_output(tools):
    tools.write("a", PROFILE)
    output = tools.write("out/sum", "old")
    assert tools.run(RAMET, "merge", "-o", output, "absent", check=False).returncode == 1
    limited = f"trap '' XFSZ; exec prlimit --fsize=50 {RAMET} merge -o out/sum a"
    assert "File too large" in tools.run("sh", "-c", limited, check=False).stderr
    assert [file.read_text() for file in output.parent.iterdir()] == ["old"]


@pytest.mark.parametrize(
    "words",
    ["", "frobnicate", "show", "show --top=x a", "show --by=x a", "merge -w0 a", "merge a -w2"],
)
def test_bad_usage_gets_the_usage(tools, words):
    result = tools.run(RAMET, *words.split(), check=False)
    assert result.returncode == 2
    assert "Usage: ramet" in result.stderr


def test_a_bad_growth_is_named(tools):
    assert "not 'lots'" in tools.run(RAMET, "opt", "--growth=lots", "a", check=False).stderr
