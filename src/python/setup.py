"""Builds the C library and the program without MPI, and puts them in the package."""
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from setuptools import Distribution, setup  # type: ignore[import]
from setuptools.command.build_py import build_py  # type: ignore[import]
from setuptools.command.sdist import sdist  # type: ignore[import]

HERE = Path(__file__).resolve().parent
# A source archive carries the C sources in core. In a clone they lie around this folder.
CORE = HERE / "core" if (HERE / "core").is_dir() else HERE.parent.parent
BUNDLE = "src/report/page/bundle.js"


def make(build: str, *targets: str) -> None:
    environment = {name: value for name, value in os.environ.items() if name != "MAKEFLAGS"}
    flags = os.environ.get("CFLAGS", "-O2 -DNDEBUG")
    subprocess.run(["make", "-C", CORE, "MPI=no", f"BUILD={build}", f"CFLAGS={flags}", *targets],
                   check=True, env=environment)


class BuildWithCore(build_py):  # type: ignore[misc]
    def run(self) -> None:
        super().run()
        with tempfile.TemporaryDirectory() as build:
            make(build, "all")
            for name in ("libevenpca.so", "evenpca"):
                shutil.copy(Path(build, name), Path(self.build_lib, "evenpca", name))


class ArchiveWithCore(sdist):  # type: ignore[misc]
    def make_release_tree(self, base_dir: str, files: list[str]) -> None:
        super().make_release_tree(base_dir, files)
        core = Path(base_dir, "core")
        shutil.copytree(CORE / "src", core / "src", ignore=shutil.ignore_patterns("python", "r"))
        shutil.copytree(CORE / "include", core / "include")
        shutil.copy(CORE / "Makefile", core)
        if not (core / BUNDLE).exists():
            with tempfile.TemporaryDirectory() as build:
                make(build, f"{build}/{BUNDLE}")
                shutil.copy(Path(build, BUNDLE), core / BUNDLE)


class PlatformDistribution(Distribution):  # type: ignore[misc]
    def has_ext_modules(self) -> bool:
        return True


setup(version=re.findall(r'EP_VERSION "(.*)"', next(CORE.glob("src/*/version.h")).read_text())[0],
      distclass=PlatformDistribution,
      cmdclass={"build_py": BuildWithCore, "sdist": ArchiveWithCore})
