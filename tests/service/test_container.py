"""What can be checked of the image without building it. docs/dev/guarantees.md says what was tried."""

import re
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
CONTAINERFILE = (ROOT / "Containerfile").read_text()
SERVICE = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]["mailfilter"]


def test_the_build_is_given_what_it_copies_and_what_that_links_to():
    copied = " ".join(re.findall(r"(?m)^COPY (?!--from)(.*) \S+$", CONTAINERFILE)).split()
    assert sorted(copied) == sorted(re.findall(r"(?m)^!(.*)", (ROOT / ".dockerignore").read_text()))
    links = [path.resolve() for path in (ROOT / "mailfilter").rglob("*") if path.is_symlink()]
    assert set(links) <= {(ROOT / name).resolve(strict=True) for name in copied}


def test_the_config_and_the_state_are_in_the_one_volume():
    [volume] = [mount for mount in SERVICE["volumes"] if not mount.startswith(".")]
    for variable in ("MAILFILTER_CONFIG", "XDG_STATE_HOME"):
        assert Path(re.search(rf"{variable}=(\S+)", CONTAINERFILE)[1]).is_relative_to(volume.split(":")[1])


def test_the_password_is_labelled_for_selinux_and_lies_where_the_manual_says():
    [(_, target, options)] = [mount.split(":") for mount in SERVICE["volumes"] if mount.startswith(".")]
    assert (options, SERVICE.get("secrets")) == ("ro,z", None)
    assert f"--password-file {target}" in (ROOT / "docs" / "service.md").read_text()
