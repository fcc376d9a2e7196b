"""The manual's links lead somewhere, and it names all that the program offers."""
import re

import pytest

from harness import ROOT, run

MANUAL = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """As GitHub makes them from the headings."""
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)}


def links(page):
    """The file and the anchor of each link within the project."""
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize("page", [*MANUAL, ROOT / "CHANGELOG.md"],
                         ids=lambda page: str(page.relative_to(ROOT)))
def test_links_resolve(page):
    assert [f"{target.name}#{anchor}" for target, anchor in links(page)
            if not target.exists() or anchor and anchor not in anchors(target)] == []


def test_the_readme_links_every_page():
    assert set(MANUAL[1:]) - {target for target, _ in links(MANUAL[0])} == set()


def test_every_option_is_in_the_manual():
    named = {option for page in MANUAL for option in re.findall(r"--[a-z-]+", page.read_text())}
    commands = re.findall(r"^  ([a-z]+)  ", run("--help").stdout, re.MULTILINE)
    offered = {option for command in commands for option in re.findall(
        r"^  (?:-\w, )?(--[a-z-]+)", run(command, "--help").stdout, re.MULTILINE)}
    assert len(offered) > 50 and offered - named == set()
