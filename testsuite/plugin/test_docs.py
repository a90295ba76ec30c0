"""The manual's commands work, its links lead somewhere, and the man page is complete."""

import re
import shutil

import pytest
from manual import run_page
from projects import environment
from toolchain import CC, CXX, PREFIX, RAMET, ROOT, TESTSUITE, pkg_config, plugin

PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])


def as_if_under_usr(tools):
    """An environment in which -fplugin=ramet, ramet.h and the libraries need no paths."""
    folder = tools.directory / ".compilers"
    (folder / "plugin").mkdir(parents=True)
    [path] = pkg_config("--variable=plugin", "ramet")
    (folder / "plugin" / "ramet.so").symlink_to(path)
    for name, compiler in {"gcc": CC, "g++": CXX}.items():
        tools.write(
            folder / name, f'#!/bin/sh\nexec {shutil.which(compiler)} -B {folder} "$@"\n'
        ).chmod(0o755)
    env = environment()
    return {
        **env,
        "CC": "gcc",
        "CXX": "g++",
        "PATH": f"{folder}:{env['PATH']}",
        "CPATH": str(PREFIX / "include"),
        "LIBRARY_PATH": str(PREFIX / "lib"),
        "LD_LIBRARY_PATH": str(PREFIX / "lib"),
        "CCACHE_DIR": str(tools.directory / ".ccache"),
    }


# The commands of install.md build Ramet several times, so testsuite/install runs them.
@pytest.mark.parametrize(
    "page", [page for page in PAGES if page.name != "install.md"], ids=lambda page: page.name
)
def test_commands(tools, page):
    for folder in ("examples", "testsuite"):
        shutil.copytree(ROOT / folder, tools.directory / folder)
    shutil.copy(TESTSUITE / "examples" / "app.c", tools.directory)
    if not run_page(tools, page, as_if_under_usr(tools)):
        pytest.skip("the page shows no command")


@pytest.mark.parametrize(
    "text",
    [
        "```sh\nfalse && true\ntrue\n```",
        "```console\n$ false\n```",
        "```console\n$ echo a b\nb ... a\n```",
    ],
)
def test_a_wrong_page_fails(tools, text):
    with pytest.raises(AssertionError):
        run_page(tools, tools.write("page.md", text), {})


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken


def test_the_man_page_has_every_option(tools):
    shown = tools.run(
        "man", "--warnings", "-l", PREFIX / "share/man/man1/ramet.1", env={"MANWIDTH": "400"}
    )
    assert not shown.stderr
    commands = re.findall(r"(?m)^  (\w+) ", tools.run(RAMET, "--help").stdout)
    words = [f"ramet {command}" for command in commands]
    for command in commands:
        words += re.findall(r"--\w+", tools.run(RAMET, command, "--help").stdout)
    refusal = tools.compile(*plugin("unknown"), "-x", "c", "-c", "/dev/null", check=False).stderr
    words += re.findall(r"(?:ones are|,) ([a-z-]+)", refusal)
    assert {"ramet report", "--folded", "record"} <= set(words)
    assert [word for word in words if word not in shown.stdout] == []
