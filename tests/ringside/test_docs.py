"""The manual's links lead somewhere, its commands exist, and each game has one page of the usual shape."""

import re
import shlex
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from markdown_it import MarkdownIt
from typer.main import get_command

from games.registry import BUILT_IN, BUILT_IN_FAMILIES
from ringside.cli import build

ROOT = Path(__file__).parents[2].resolve()
README = ROOT / "README.md"
MANUAL = sorted((ROOT / "docs").glob("*.md"))
PAGES = [README, ROOT / "CHANGELOG.md", *MANUAL]
SOURCES = ("ringside", "dashboard", "orchestrator", "workers", "games", "templates", "static", "systemd", "docker")
GAME_SECTIONS = ["Write a bot", "Play locally", "House bots", "Host it", "Limits"]


@cache
def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def headings_of(page):
    tokens = tokens_of(page)
    return [(token.tag, tokens[at + 1].content) for at, token in enumerate(tokens) if token.type == "heading_open"]


def anchors_of(page):
    """As GitHub makes them."""
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for _, title in headings_of(page)}


def links_of(page):
    """The file and the anchor of each relative link and picture."""
    for token in tokens_of(page):
        for child in token.children or []:
            address = child.attrs.get("href") or child.attrs.get("src")
            if address and not (link := urlsplit(address)).scheme:
                yield (page.parent / link.path).resolve() if link.path else page, link.fragment


def leads_somewhere(target, anchor):
    return target.exists() and (not anchor or anchor in anchors_of(target))


def commands_of(page):
    """The words after `ringside` in each line of its shell blocks."""
    for token in tokens_of(page):
        if token.type == "fence" and token.info == "sh":
            yield from (shlex.split(line, comments=True) for line in re.findall(r"^ringside (.*)", token.content, re.M))


def is_real(words, command):
    for word in words:
        if not getattr(command, "commands", None) or word.startswith("-"):
            break
        if word not in command.commands:
            return False
        command = command.commands[word]
    options = {option for parameter in command.params for option in parameter.opts}
    return all(word.partition("=")[0] in options for word in words if word.startswith("--"))


def test_every_relative_link_leads_to_a_file_and_a_heading():
    links = [(page.name, *link) for page in PAGES for link in links_of(page)]

    assert ("README.md", ROOT / "docs/reference.md", "limits") in links
    assert [(name, target.name, anchor) for name, target, anchor in links if not leads_somewhere(target, anchor)] == []


def test_the_readme_links_to_every_page():
    linked = {target for target, _ in links_of(README)}

    assert [page.name for page in MANUAL if page not in linked] == []


def test_the_pages_that_the_source_names_exist():
    files = [
        path for folder in SOURCES for path in (ROOT / folder).rglob("*") if path.is_file() and path.suffix != ".pyc"
    ]
    named = {name for path in files for name in re.findall(r"docs/[\w-]+\.md", path.read_text(errors="replace"))}

    assert "docs/deployment.md" in named
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_the_examples_use_commands_and_options_that_exist():
    examples = [(page.name, words) for page in PAGES for words in commands_of(page)]
    ringside = get_command(build())

    assert ("hosting.md", ["up", "--host", "0.0.0.0"]) in examples
    assert [(name, words) for name, words in examples if not is_real(words, ringside)] == []


@pytest.mark.parametrize("slug", [*BUILT_IN, *BUILT_IN_FAMILIES, "terminal"])
def test_each_game_has_a_page_of_the_usual_shape(slug):
    assert [title for level, title in headings_of(ROOT / f"docs/{slug}.md") if level == "h2"] == GAME_SECTIONS
