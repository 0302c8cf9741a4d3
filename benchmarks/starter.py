"""Rebuild the shipped starter from the data sets that models/manifest.toml names.

    python -m benchmarks.starter DATA

DATA holds the public sets, unpacked or as NAME.tar.xz. A set whose checksum differs stops the build.
"""

import tarfile
import tomllib
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import click

from mailfilter.cli.main import mailfilter
from mailfilter.files import xdg_folder

MODELS = Path(__file__).parent.parent / "models"
CACHE = xdg_folder("XDG_CACHE_HOME", ".cache") / "mailfilter-benchmarks"
MIN_COUNT = 10  # a rarer word could tell whose message it was


class Entry(NamedTuple):
    name: str
    sha256: str = ""  # the project's own tables have none, since git keeps them
    favoured: bool = False


def manifest():
    with (MODELS / "manifest.toml").open("rb") as file:
        return [Entry(**entry) for entry in tomllib.load(file)["set"]]


def locate(data, name):
    """Where a data set lies. An archive is unpacked into the cache first."""
    for folder in (MODELS, data, data / "tables", CACHE):
        if (folder / name).exists():
            return folder / name
    archive = data / f"{Path(name).parts[0]}.tar.xz"
    if not archive.is_file():
        raise click.ClickException(f"{data} holds neither {name} nor {archive.name}.")
    with tarfile.open(archive) as packed:
        packed.extractall(CACHE, filter="data")
    return CACHE / name


def checksum(path):
    """Of a file, or of the names and contents of a folder's files."""
    if path.is_file():
        return sha256(path.read_bytes()).hexdigest()
    files = sorted(file for file in path.rglob("*") if file.is_file())
    lines = [f"{checksum(file)} {file.relative_to(path).as_posix()}\n" for file in files]
    return sha256("".join(lines).encode()).hexdigest()


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data):
    arguments = ["train", "--min-count", str(MIN_COUNT), "--output", str(MODELS / "starter.joblib")]
    for entry in manifest():
        path = locate(data, entry.name)
        if entry.sha256 and (found := checksum(path)) != entry.sha256:
            raise click.ClickException(f"{path} is not the set in the manifest. Its checksum is {found}.")
        arguments += ["--favour", str(path)] if entry.favoured else [str(path)]
    mailfilter(arguments)


if __name__ == "__main__":
    main()
