"""Compile the kernels when a wheel is built, so that no user waits for a compiler.

The wheel also takes a copy of the example tables.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags

ENGINE = "plaintree/kernels/prebuilt"
EXAMPLES = "plaintree/examples"
CREDITS = "examples/README.md"


class EngineBuildHook(BuildHookInterface):
    def initialize(self, version, build_data):
        source = Path(self.root, "src")
        if version == "editable":
            folder = source / ENGINE
            build_data["dependencies"].append("numba>=0.62")  # To rebuild a changed kernel.
        else:
            self._scratch = tempfile.TemporaryDirectory()
            folder = Path(self._scratch.name)
            build_data["force_include"][str(folder)] = ENGINE
            for table in [*Path(self.root).glob("examples/*.csv"), Path(self.root, CREDITS)]:
                build_data["force_include"][str(table)] = f"{EXAMPLES}/{table.name}"
            # The engine needs no Python symbol, so one wheel serves every version of Python.
            build_data["tag"] = f"py3-none-{next(platform_tags())}"
            build_data["pure_python"] = False
        # pip's build environment strips this folder from PYTHONPATH if it is installed already.
        start = (
            "import sys; sys.path.insert(0, sys.argv.pop(1));"
            "from plaintree.kernels.compiler.__main__ import main; main()"
        )
        subprocess.run([sys.executable, "-c", start, source, folder], check=True)
