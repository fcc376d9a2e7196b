"""Installs the program under test. check_sources.py builds from the tarball and from a clone."""
import os
import re
from pathlib import Path

import pytest

from harness import PROGRAM, ROOT, run
from installed import call, check_program_and_example, compiler_flags


def install(*settings):
    build = os.path.relpath(Path(PROGRAM).parent, ROOT)
    built = [f"--assume-old={build}/{name}" for name in ("evenpca", "libevenpca.so", "evenpca.1")]
    call("make", "install", f"BUILD={build}", *built, *settings, cwd=ROOT)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install") / "my tools"
    install(f"PREFIX={folder}")
    return folder


def test_program_runs_and_example_links(prefix, tmp_path):
    check_program_and_example(prefix, tmp_path)


def test_the_whole_manual_is_installed(prefix):
    def pages(folder):
        return {path.relative_to(folder) for path in (folder / "docs").rglob("*")}
    assert pages(prefix / "share" / "doc" / "evenpca") == pages(ROOT)


def test_each_header_stands_alone(prefix):
    includes = [flag for flag in compiler_flags(prefix) if flag.startswith("-I")]
    call("mpicc", "-std=c11", "-fsyntax-only", "-Werror", *includes, "-x", "c",
         *(prefix / "include").iterdir())


def test_man_page_has_every_command_and_option(prefix):
    page = prefix / "share" / "man" / "man1" / "evenpca.1"
    assert call("sh", "-c", 'groff -man -Tascii -ww -z "$0" 2>&1', page) == ""
    text = call("man", "--local-file", page, MANWIDTH="500", LC_ALL="C")
    commands = re.findall(r"^  (\w+)  ", run("--help").stdout, re.MULTILINE)
    assert "pca" in commands
    for command in commands:
        assert f"evenpca {command} " in text
        for option in re.findall(r"^  (?:-\w, )?(--\S+)", run(command, "--help").stdout, re.M):
            assert re.search(rf"^ +(-\w, )?{option}\s", text, re.MULTILINE), option


def test_staging_names_the_prefix_and_keeps_site_settings(tmp_path):
    install(f"DESTDIR={tmp_path}", "PREFIX=/opt/R&D")
    staged = tmp_path / "opt" / "R&D"
    site = staged / "share" / "evenpca" / "jobscripts" / "site.sh"
    assert "EVENPCA:=/opt/R&D/bin/evenpca" in site.read_text()
    assert "prefix=/opt/R&D\n" in (staged / "lib" / "pkgconfig" / "evenpca.pc").read_text()
    site.write_text("module load openmpi\n")
    install(f"DESTDIR={tmp_path}", "PREFIX=/opt/R&D")
    assert site.read_text() == "module load openmpi\n"
