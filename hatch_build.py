"""Build the table of domains into the wheel, so that the large packages of lists need not be installed."""

import shutil
import sys
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class DomainsHook(BuildHookInterface):
    def initialize(self, version, build_data):
        sys.path.insert(0, self.root)
        from mailfilter.clues.world.register import TABLE_NAME, TABLE_PACKAGE
        from models.domains import public_lists, write_table

        self.folder = Path(tempfile.mkdtemp())
        write_table(public_lists(), self.folder / TABLE_NAME)
        shutil.copy(Path(self.root, "models", "domains.txt"), self.folder)
        (self.folder / "__init__.py").touch()
        build_data["force_include"][str(self.folder)] = TABLE_PACKAGE

    def finalize(self, version, build_data, artifact_path):
        shutil.rmtree(self.folder)
