"""`tileproof-lab layout`. Each command imports what it needs, to keep the others quick."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tileproof_lab.errors import InputError, UnsoundLayoutError
from tileproof_lab.programs import find_shader_tool
from tileproof_lab.terminal import reported_errors, say
from tileproof_lab.writing import write_if_changed

if TYPE_CHECKING:
    from tileproof_lab.layout.model import Layout
    from tileproof_lab.shaders.layout_bundle import EngineCodes

app = typer.Typer(no_args_is_help=True, help="Check a G-buffer layout, or build it for the runner.")

LayoutFile = Annotated[Path, typer.Argument(metavar="FILE", help="The layout, in TOML.")]
Tool = Annotated[Path | None, typer.Option(help="Where this program is, if it is not found.")]


def _engine_codes(layout: "Layout", glslc: Path | None, spirv_val: Path | None) -> "EngineCodes":
    from tileproof_lab.shaders.engine import EngineCompiler
    from tileproof_lab.shaders.spirv import SpirvTools

    if not layout.engine:
        return {}
    tools = SpirvTools(find_shader_tool("spirv-val", spirv_val))
    compiler = EngineCompiler(layout, layout.engine, glslc, tools)
    codes = compiler.compile()
    for warning in compiler.warnings:
        say(warning, err=True)
    return codes


@app.command()
def check(file: LayoutFile, glslc: Tool = None, spirv_val: Tool = None) -> None:
    """Name a layout's mistakes, or print its bit map, ledger and errors. Needs no GPU."""
    from tileproof_lab.layout.describe import describe
    from tileproof_lab.layout.load import load_layout
    from tileproof_lab.shaders.layout_bundle import manifest_of

    with reported_errors():
        try:
            layout = load_layout(file)
        except UnsoundLayoutError as error:
            say(str(error), err=True)
            raise typer.Exit(1) from error
        say(f"{describe(layout)}\n")
        digest = manifest_of(layout, _engine_codes(layout, glslc, spirv_val))["hash"]
        say(f"{layout.name} ({digest[:12]}): no mistakes")


@app.command()
def build(
    file: LayoutFile,
    out: Annotated[Path, typer.Option(metavar="BUNDLE", help="The file to write.")],
    glslc: Tool = None,
    spirv_val: Tool = None,
) -> None:
    """Compile a layout to the bundle that `tileproof run --layout` takes."""
    from tileproof_lab.bundle import is_bundle
    from tileproof_lab.layout.load import load_layout
    from tileproof_lab.shaders.compiler import Compiler
    from tileproof_lab.shaders.layout_bundle import layout_bundle, manifest_of

    with reported_errors(), tempfile.TemporaryDirectory() as cache:
        layout = load_layout(file)
        if out.exists() and not is_bundle(out):
            raise InputError(f"{out} exists and is not a bundle; choose another --out")
        out.parent.mkdir(parents=True, exist_ok=True)
        engine_codes = _engine_codes(layout, glslc, spirv_val)
        tools = find_shader_tool("glslc", glslc), find_shader_tool("spirv-val", spirv_val)
        write_if_changed(out, layout_bundle(layout, engine_codes, Compiler(*tools, Path(cache))))
        say(f"{layout.name} ({manifest_of(layout, engine_codes)['hash'][:12]}): wrote {out}")
