"""What can be checked of the image without building it. docs/service.md says how it was tried."""

import pkgutil
import re
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
CONTAINERFILE = (ROOT / "Containerfile").read_text()


def test_the_build_is_given_what_it_copies_and_what_that_links_to():
    copied = " ".join(re.findall(r"(?m)^COPY (?!--from)(.*) \S+$", CONTAINERFILE)).split()
    assert sorted(copied) == sorted(re.findall(r"(?m)^!(.*)", (ROOT / ".dockerignore").read_text()))
    links = [path.resolve() for path in (ROOT / "mailfilter").rglob("*") if path.is_symlink()]
    assert set(links) <= {(ROOT / name).resolve(strict=True) for name in copied}


def test_the_function_that_the_build_calls_exists():
    module, name = re.search(r"from (\S+) import (\w+)", CONTAINERFILE).groups()
    assert callable(pkgutil.resolve_name(f"{module}:{name}"))


def test_the_config_and_the_state_are_in_the_one_volume():
    [volume] = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]["mailfilter"]["volumes"]
    for variable in ("MAILFILTER_CONFIG", "XDG_STATE_HOME"):
        assert Path(re.search(rf"{variable}=(\S+)", CONTAINERFILE)[1]).is_relative_to(volume.split(":")[1])
