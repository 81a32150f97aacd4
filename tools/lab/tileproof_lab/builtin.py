"""The build's step that makes the bundles which the runner embeds."""

import argparse
import sys
from pathlib import Path

from tileproof_lab.bundle import bundle_bytes
from tileproof_lab.errors import LabError
from tileproof_lab.layout.load import load_layout
from tileproof_lab.programs import CHECKOUT
from tileproof_lab.shaders.compiler import Compiler
from tileproof_lab.shaders.layout_bundle import layout_bundle
from tileproof_lab.shaders.variants import common_programs
from tileproof_lab.writing import write_if_changed


def build_all(out: Path, glslc: Path, spirv_val: Path) -> None:
    layouts = CHECKOUT / "layouts"
    compiler = Compiler(glslc, spirv_val, out / "spirv")
    for path in [layouts / "compact.toml", *sorted(layouts.glob("variants/*.toml"))]:
        layout = load_layout(path)
        write_if_changed(out / f"{layout.name}.bundle", layout_bundle(layout, {}, compiler))
    common = compiler.build(common_programs(), {})
    write_if_changed(out / "common.bundle", bundle_bytes(None, common))
    compiler.forget_unused()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for option in ("--out", "--glslc", "--spirv-val"):
        parser.add_argument(option, type=Path, required=True)
    arguments = parser.parse_args()
    try:
        build_all(arguments.out, arguments.glslc, arguments.spirv_val)
    except LabError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_code)


if __name__ == "__main__":
    main()
