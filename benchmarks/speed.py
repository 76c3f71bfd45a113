"""Time plaintree and its peers side by side, and print Markdown tables.

python -m benchmarks.speed [SECTION ...] [--only TEXT ...] [--alone]
"""

import argparse
import os
import platform
import re
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from benchmarks import deciding, editor, fits, shaping, uses

FITS = {"trees": fits.one_tree, "defaults": fits.classics}
USES = {
    "inputs": uses.inputs,
    "threads": uses.scaling,
    "predict": uses.prediction,
    "segments": deciding.segments,
    "edits": shaping.edits,
    "monotone": shaping.monotone,
    "editor": editor.editor,
    "small": uses.small,
    "start": uses.start_up,
    "outputs": uses.outputs,
}


def versions():
    for package in ("llvmlite", "numpy", "pandas", "scikit-learn", "lightgbm", "xgboost", "ydf"):
        for name in (package, f"{package}-cpu"):
            try:
                yield f"{package} {version(name)}"
            except PackageNotFoundError:
                continue


def processor():
    """Its name and model, which a virtual machine's name often leaves out."""
    if not (info := Path("/proc/cpuinfo")).exists():
        return platform.processor()
    fields = dict(re.findall(r"^(.*?)\s*: (.*)$", info.read_text(), re.MULTILINE))
    name, family, model = (fields.get(each, "?") for each in ("model name", "cpu family", "model"))
    return f"{name} (family {family}, model {model})"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sections", nargs="*", help=f"any of: {', '.join(FITS | USES)}")
    parser.add_argument(
        "--only", nargs="+", default=[""], help="fit the tables whose names hold this"
    )
    parser.add_argument("--alone", action="store_true", help="leave the peers out of the fits")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - {*FITS, *USES}:
        parser.error(f"there is no section {unknown.pop()!r}")
    print(processor(), "with NumPy features off:", os.environ.get("NPY_DISABLE_CPU_FEATURES"))
    print(f"Python {platform.python_version()}, {', '.join(versions())}")
    for section in arguments.sections or FITS | USES:
        if section in FITS:
            FITS[section](
                lambda name: any(each in name for each in arguments.only), not arguments.alone
            )
        else:
            USES[section]()


if __name__ == "__main__":
    main()
