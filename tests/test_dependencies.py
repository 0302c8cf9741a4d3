"""pyproject.toml declares each package that we import, and none that we do not."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
PROJECT = PYPROJECT["project"]
OUR_FOLDERS = {"mailfilter", "benchmarks", "models", "tests"}
BUILD_FILES = {"hatch_build.py", "models/domains.py"}
# The product imports these only in the named files, and works without them elsewhere.
EXTRA_OF_FILE = {"mailfilter/training/charts.py": "report"}


def normalised(name):
    return re.sub(r"[-_.]+", "-", name).lower()


def names_in(requirements):
    return {normalised(re.match(r"[\w.-]+", requirement)[0]) for requirement in requirements}


def declared(*extras):
    requirements = list(PROJECT["dependencies"])
    for extra in extras:
        requirements += PROJECT["optional-dependencies"][extra]
    return names_in(requirements)


def imported_modules(source):
    """The top-level names of what it imports from other projects, also inside a function."""
    modules = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            modules.append(node.module)
    top_levels = {module.partition(".")[0] for module in modules}
    return top_levels - sys.stdlib_module_names - OUR_FOLDERS


@pytest.fixture(scope="module")
def packages_by_file():
    """A module that is not installed is taken to bear its package's name."""
    providers = packages_distributions()
    paths = list(ROOT.glob("*.py"))
    for folder in OUR_FOLDERS:
        paths += (ROOT / folder).rglob("*.py")
    packages = {}
    for path in paths:
        names = [providers.get(module, [module])[0] for module in imported_modules(path.read_bytes())]
        packages[path.relative_to(ROOT).as_posix()] = {normalised(name) for name in names}
    return packages


def allowed_in(file):
    if file in BUILD_FILES:
        return names_in(PYPROJECT["build-system"]["requires"])
    if not file.startswith("mailfilter/"):
        return declared(*PROJECT["optional-dependencies"])
    if file in EXTRA_OF_FILE:
        return declared(EXTRA_OF_FILE[file])
    return declared()


def test_every_kind_of_import_is_seen():
    source = "import os, a.b\nfrom mailfilter import c\nfrom . import d\ndef f():\n    from e.g import h"
    assert imported_modules(source) == {"a", "e"}


def test_every_imported_package_is_declared(packages_by_file):
    undeclared = {file: packages - allowed_in(file) for file, packages in packages_by_file.items()}
    assert {file: packages for file, packages in undeclared.items() if packages} == {}


def test_every_dependency_is_imported_by_the_product(packages_by_file):
    unused = declared()
    for file, packages in packages_by_file.items():
        if file.startswith("mailfilter/"):
            unused -= packages
    assert unused == set()
