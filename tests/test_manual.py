"""The manual's links lead somewhere, and its command lines use commands and options that exist."""

import functools
import os
import re
import shlex
import subprocess

import pytest
from machine import BUILD, ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
CALL = re.compile(r" *(?:\w+=\S+ +)*(?:\S*/)?(tileproof(?:-lab|-report)? .*)")
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
OPTION = re.compile(r"--[a-z][a-z-]*")
# The commands that hand their other options to the runner.
PASSED_ON = {
    ("tileproof-lab", "remote"): ("run", "measure", "explore", "explain"),
    ("tileproof-lab", "benchmark"): ("run",),
}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return BLOCK.sub("", page.read_text())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def command_lines(page):
    """The words of each call of one of the programs, in sh blocks and after a console's prompt."""
    for language, block in BLOCK.findall(page.read_text()):
        lines = block.replace("\\\n", " ").splitlines()
        if language == "console":
            lines = [line[2:] for line in lines if line.startswith("$ ")]
        elif language != "sh":
            continue
        for line in lines:
            for call in re.split(r" (?:&&|\|\|?) ", re.sub(r"'[^']*'", "quoted", line)):
                if found := CALL.match(call):
                    yield shlex.split(found[1], comments=True)


@functools.cache
def help_of(program, *command):
    done = subprocess.run(
        [BUILD / "bin" / program, *command, "--help"],
        env=os.environ | {"COLUMNS": "200", "TERM": "dumb"},
        capture_output=True,
        text=True,
        check=True,
    )
    return done.stdout


def subcommands(*command):
    listing = re.split(r"Subcommands:|─ Commands ─", help_of(*command))[1:]
    return re.findall(r"^(?:│ |  )(\w+) ", "".join(listing), re.MULTILINE)


def unknown_words(words):
    command, rest = words[:1], words[1:]
    while rest and not rest[0].startswith("-") and subcommands(*command):
        if rest[0] not in subcommands(*command):
            return rest[:1]
        command.append(rest.pop(0))
    helps = [help_of("tileproof", each) for each in PASSED_ON.get(tuple(command), ())]
    known = OPTION.findall(" ".join([help_of(*command), *helps]))
    used = [match[0] for word in rest if (match := OPTION.match(word))]
    return [option for option in used if option not in known]


@each_page
def test_every_relative_link_leads_somewhere(page):
    links = re.findall(r'(?:\]\(|src=")([^)":]+)[)"]', prose(page))
    assert [link for link in links if not leads_somewhere(page, link)] == []


@each_page
def test_every_command_line_uses_commands_and_options_that_exist(page):
    assert [(words, bad) for words in command_lines(page) if (bad := unknown_words(words))] == []


def test_the_readme_links_to_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)}" not in readme] == []


@pytest.mark.parametrize(
    ("line", "unknown"),
    [
        ("tileproof walk --out x", ["walk"]),
        ("tileproof list --out x", ["--out"]),
        ("tileproof-lab layout mend x", ["mend"]),
        ("tileproof-lab remote ssh:x --quick --slow", ["--slow"]),
    ],
)
def test_a_wrong_command_line_is_noticed(line, unknown):
    assert unknown_words(line.split()) == unknown
