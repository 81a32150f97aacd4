"""The release's number, for both commands. It imports nothing that is slow to load."""

from functools import cache
from pathlib import Path


@cache
def version() -> str:
    package = Path(__file__).resolve().parent
    file = package.parent.parent / "VERSION"
    if package.parent.name == "reports" and file.is_file():
        return file.read_text().strip()
    from importlib.metadata import version as installed_version

    return installed_version("tileproof")
