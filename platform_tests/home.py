"""A user's folder: a settings file, and the lake beside it."""

import os
import subprocess
import sys
from functools import cached_property
from pathlib import Path

from nightaudit.config import load_settings

BIN = Path(sys.executable).parent


class Home:
    def __init__(self, path, toml=""):
        self.path = path
        self.file = path / "nightaudit.toml"
        path.mkdir(parents=True, exist_ok=True)
        self.configure(toml)

    def configure(self, toml):
        self.file.write_text(toml, encoding="utf-8")
        self.settings = load_settings(self.file)
        vars(self).pop("lake", None)
        return self.settings

    @cached_property
    def lake(self):
        from nightaudit.lake import Lake

        return Lake.open(self.settings)

    @property
    def environment(self):
        return os.environ | {"NIGHTAUDIT_CONFIG": str(self.file), "COLUMNS": "200"}

    def build(self, *only, clock=None, full=False):
        from nightaudit.models.runner import build

        return build(self.settings, self.lake, clock, full, only)

    def rows(self, sql, *params):
        return list(zip(*(column.to_pylist() for column in self.lake.query(sql, params).columns), strict=True))

    def run(self, *arguments, program="nightaudit", timeout=400):
        command = [BIN / program, *map(str, arguments)]
        return subprocess.run(
            command,
            cwd=self.path,
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=timeout,
            input="",
        )
