"""The host's copy of a device's causes.json, and of the frames that it names."""

import re
from contextlib import suppress
from typing import Self

from pydantic import BaseModel, model_validator
from tileproof_report import outputs
from tileproof_report.explanation import CAUSES, SMALL_FRAMES, Explanation, outline_of

from tileproof_lab.remote.device import Device, parse
from tileproof_lab.remote.link import DeviceError
from tileproof_lab.remote.slot import Slot, write_into

# A device may name nothing outside its own folder.
_FRAME_PATH = re.compile(rf"({SMALL_FRAMES}|images)(/[\w+-][\w.+-]*)+")


class _UnderWay(BaseModel):
    frame: str


class Causes(Explanation):
    under_way: _UnderWay | None = None

    @model_validator(mode="after")
    def _frames_are_within_the_folder(self) -> Self:
        for name in self.files:
            if not _FRAME_PATH.fullmatch(name):
                raise ValueError(f"{name} is not a file among its frames")
        return self

    @property
    def files(self) -> set[str]:
        frames = [cause.frame for cause in self.causes]
        frames += [self.under_way.frame] if self.under_way else []
        return {*frames, *map(outline_of, frames)}


class CausesMirror:
    def __init__(self, slot: Slot) -> None:
        self._slot = slot
        self._content = b""
        self._causes: Causes | None = None
        with suppress(OSError, DeviceError):
            self._content = (slot.folder / CAUSES).read_bytes()
            self._causes = parse(self._content, Causes, CAUSES)

    def of(self, run_id: str) -> Causes | None:
        return self._causes if self._causes and self._causes.run == run_id else None

    def files(self, run_id: str) -> list[str]:
        causes = self.of(run_id)
        return [CAUSES, *sorted(causes.files)] if causes else []

    def update(self, device: Device, run_id: str) -> None:
        """Takes the device's file, unless it is missing, torn, another run's or behind this one."""
        poll = device.poll(CAUSES)
        causes, own = parse(poll.content, Causes, CAUSES), self.of(run_id)
        if not causes or causes.run != run_id or (own and causes.experiments < own.experiments):
            return
        # A runner that is at work may write a frame again after the file that names it.
        if poll.running and poll.content == self._content:
            return
        self._slot.bring(device, sorted(causes.files))
        self._slot.withdraw_reports()
        write_into(self._slot.folder, CAUSES, poll.content)
        self._remove_frames(but=causes.files)
        self._content, self._causes = poll.content, causes

    def remove(self) -> None:
        self._remove_frames(but=set())
        outputs.withdraw(self._slot.folder, [CAUSES])
        with suppress(OSError):  # It may hold a user's files.
            (self._slot.folder / SMALL_FRAMES).rmdir()
        self._content, self._causes = b"", None

    def _remove_frames(self, but: set[str]) -> None:
        for name in self._causes.files - but if self._causes else ():
            if name.startswith(SMALL_FRAMES):
                (self._slot.folder / name).unlink(missing_ok=True)
