"""Runs the commands on a page of the manual, top to bottom, in one shell.

An `sh` block must succeed.  In a `console` block, each `$ command` must print the lines shown under
it, where `...` matches anything; if none are shown, it must succeed.  `<!-- file: NAME -->` before a
block saves it, and `<!-- not run: WHY -->` skips it.  Commands that need root, or that start the
project's own scripts, are skipped.
"""

import re
import shlex

BLOCK = re.compile(r"(?:^<!-- (file|not run): ([^\n]*) -->\n+)?^```(\w*)\n(.*?)^```$", re.M | re.S)
SKIPPED = re.compile(r"^(sudo |scripts/|\.ci/)(.*\\\n)*.*", re.M)
SESSION = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.M)


def run_page(tools, page, env):
    """Returns the number of blocks and commands that ran."""
    steps, expectations = [], []
    for marker, name, language, text in BLOCK.findall(page.read_text()):
        if marker == "file":
            steps.append(f"printf %s {shlex.quote(text)} >{shlex.quote(name)}")
        elif not marker and language == "sh":
            steps.append(SKIPPED.sub("", text))
        elif not marker and language == "console":
            for command, shown in SESSION.findall(text):
                if SKIPPED.match(command):
                    continue
                log = tools.directory / f".output-{len(expectations)}"
                expectations.append((command, shown, log))
                may_fail = " || true" if shown.strip() else ""
                steps.append(f"{{ {command}\n}} >{shlex.quote(str(log))} 2>&1{may_fail}")

    # -e overlooks a failure before `&&`, so each line's status is checked too.
    script = "\n".join(
        re.sub(r"(?m)^.* && .*[^\\{\n]$", "\\g<0>\n(exit $?)", step) for step in steps
    )
    tools.run(
        "bash",
        "-e",
        "-o",
        "pipefail",
        "-c",
        "trap 'echo \"failed: $BASH_COMMAND\" >&2' ERR\n" + script,
        env=env,
    )
    for command, shown, log in expectations:
        printed = " ".join(log.read_text(errors="replace").split())
        for line in shown.splitlines():
            pattern = ".*".join(re.escape(" ".join(part.split())) for part in line.split("..."))
            assert re.search(pattern, printed), f"`{command}` did not print `{line}`:\n{printed}"
    return len(steps)
