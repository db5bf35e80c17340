"""Builds the shared library with cargo, and puts it in the wheel."""

import json
import shutil
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CargoHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not shutil.which("cargo"):
            raise SystemExit("Building simtick needs cargo. Install Rust from https://rustup.rs.")
        project = Path(self.root).parents[1]
        command = "cargo rustc --lib --release --locked --crate-type cdylib"
        report = subprocess.check_output(
            [*command.split(), "--message-format=json-render-diagnostics"], cwd=project
        )
        *_, artifact, _finished = map(json.loads, report.splitlines())
        library = Path(artifact["filenames"][0])

        build_data["force_include"][str(library)] = f"simtick/{library.name}"
        for licence in project.glob("LICENSE-*"):
            build_data["extra_metadata"][str(licence)] = licence.name
        build_data["pure_python"] = False
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data["tag"] = f"py3-none-{platform}"
