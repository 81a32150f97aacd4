"""Standard output that cannot turn a verdict into a traceback, for both commands."""

import errno
import io
import sys
from typing import Any, TextIO

import typer

COULD_NOT_FINISH = 3


class _Forgiving(io.FileIO):
    """Drops what follows its first error, so that the command still does its work."""

    error: OSError | None = None

    def write(self, content: Any, /) -> int:
        if not self.error:
            try:
                return super().write(content)
            except OSError as error:
                self.error = error
        return len(content)


def _forgiving(stream: TextIO) -> tuple[TextIO, _Forgiving | None]:
    if not stream or (stream is not sys.__stdout__ and stream is not sys.__stderr__):
        return stream, None
    raw = _Forgiving(stream.fileno(), "w", closefd=False)
    buffer = io.BufferedWriter(raw)
    return io.TextIOWrapper(buffer, stream.encoding, "backslashreplace", line_buffering=True), raw


class Program(typer.Typer):
    """A reader that leaves, as `head` does, changes no exit code. A full disk turns 0 into 3."""

    def __init__(self) -> None:
        super().__init__(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        sys.stdout, output = _forgiving(sys.stdout)
        sys.stderr, _ = _forgiving(sys.stderr)
        try:
            return super().__call__(*arguments, **options)
        except MemoryError:
            problem = "out of memory"
        except SystemExit as end:
            if output:
                sys.stdout.flush()
            if end.code or not (output and output.error) or output.error.errno == errno.EPIPE:
                raise
            problem = f"standard output: {output.error.strerror}"
        typer.echo(f"cannot finish: {problem}", err=True)
        sys.exit(COULD_NOT_FINISH)
