"""Progress on standard error: a bar for each device on a terminal, and plain lines in a log."""

from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

if TYPE_CHECKING:
    from tileproof_lab.remote.mirror import Results


def one_line(text: str) -> str:
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def board() -> Progress:
    console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TextColumn("{task.fields[note]}", markup=False),
        console=console,
        transient=True,
        disable=not console.is_interactive,
    )


class Row:
    def __init__(self, progress: Progress, name: str) -> None:
        self._progress = progress
        self._name = one_line(name)
        self._task = progress.add_task(self._name, total=None, note="starting")
        self._tenths_told = 0
        self._down = False

    def show(self, results: "Results | None") -> None:
        if not results:
            return
        total = results.finished + len(results.not_run)
        done = results.done // results.laps
        note = f"{results.failing:,} failing"
        if results.explored:  # Its file does not tell how many frames are to come.
            self._progress.update(self._task, completed=done, note=note)
            return
        self._progress.update(self._task, completed=done, total=total, note=note)
        if self._progress.disable and done < total and 10 * done // total > self._tenths_told:
            self._tenths_told = 10 * done // total
            self.tell(f"{done:,}/{total:,} cases, {note}")

    def tell(self, news: str) -> None:
        self._progress.console.print(f"{self._name}: {one_line(news)}")

    def link_is_down(self, reason: str) -> None:
        if not self._down:
            self.tell(f"waiting for the device ({reason})")
        self._progress.update(self._task, note="waiting for the device")
        self._down = True

    def link_is_up(self) -> None:
        if self._down:
            self.tell("the device is back")
        self._down = False

    def note(self, words: str) -> None:
        self._progress.update(self._task, note=words)
