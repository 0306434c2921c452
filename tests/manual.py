"""Keeps the manual true. Run as a module, it rewrites the command reference and all shown output.

Each `$` line of a `console` block is run by the shell, in a copy of `sample_data/`. In the
output shown, a line of three dots stands for any number of lines.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from treestab.cli.main import cli

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
REFERENCE = ROOT / "docs" / "commands.md"
REFERENCE_HEAD = """# Commands

`make docs` writes this page from `--help`. For shell completion, put one of these in your shell's
start-up file:

```sh
eval "$(_TREESTAB_COMPLETE=bash_source treestab)"   # bash
eval "$(_TREESTAB_COMPLETE=zsh_source treestab)"    # zsh
_TREESTAB_COMPLETE=fish_source treestab | source    # fish
```
"""
SHARED = ("Columns", "Tree", "Reading", "Output")


def with_real_output(page):
    environment = {
        name: value for name, value in os.environ.items() if name not in ("CI", "FORCE_COLOR")
    }
    environment |= {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONUTF8": "1",
    }
    with tempfile.TemporaryDirectory() as folder:
        leftovers = shutil.ignore_patterns(".treestab")  # from `make demo`
        shutil.copytree(ROOT / "sample_data", folder, ignore=leftovers, dirs_exist_ok=True)

        def run(command):
            return subprocess.run(
                command,
                shell=True,
                cwd=folder,
                env=environment,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
            ).stdout

        def rerun(example):
            shown, real = example[2], run(example[1])
            parts = map(re.escape, re.split(r"^\.\.\.\n", shown, flags=re.MULTILINE))
            is_true = re.fullmatch(".*".join(parts), real, re.DOTALL)
            return f"$ {example[1]}\n{shown if is_true else real}"

        def rerun_all(block):
            return re.sub(r"^\$ (.*)\n((?:(?!\$ |```).*\n)*)", rerun, block[0], flags=re.MULTILINE)

        return re.sub(r"```console\n.*?```", rerun_all, page.read_text("utf-8"), flags=re.DOTALL)


def reference():
    """Each command's help, with the sections that it shares with `leaf` given only once."""
    top = click.Context(cli, info_name="treestab", terminal_width=78, **cli.context_settings)
    helps = {
        name: command.get_help(click.Context(command, top, name)).split("\n\n")
        for name, command in cli.commands.items()
    }
    shared = [section for section in helps["leaf"] if section.partition(":")[0] in SHARED]
    parts = {
        "treestab": [cli.get_help(top)],
        "Options that commands share": shared,
        **{
            name: [section for section in sections if section not in shared]
            for name, sections in helps.items()
        },
    }
    blocks = {title: "\n\n".join(sections) for title, sections in parts.items()}
    return REFERENCE_HEAD + "".join(
        f"\n## {title}\n\n```text\n{text}\n```\n" for title, text in blocks.items()
    )


if __name__ == "__main__":
    REFERENCE.write_text(reference(), "utf-8")
    for each in PAGES:
        each.write_text(with_real_output(each), "utf-8")
