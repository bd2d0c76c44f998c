"""The app's side of a live view: it asks a run's process for frames, and hands it steps."""

import time
from threading import Event, Lock

from fastapi import HTTPException

from manyfolk.core.errors import InputError
from manyfolk.features.town.amending import SentStep
from manyfolk.features.town.report.day import colours_of
from manyfolk.features.town.report.map import palette
from manyfolk.features.town.web.replay import LiveFrame
from manyfolk.store.run_folder import RunFolder

_PICK_LASTS = 3.0
"""The seconds after a page's last request at which the person whom it picked is dropped from the frames."""


class Viewers:
    """The pages that are watching one run."""

    def __init__(self) -> None:
        self._picked_at: dict[int, float] = {}
        self._sending = Lock()
        self._withdrawn = Event()

    def frame(self, folder: RunFolder, person: int | None, with_ground: bool) -> LiveFrame | None:
        """The latest frame, with the details of the person whom this page has picked."""
        now = time.monotonic()
        picks = self._picked_at | ({} if person is None else {person: now})
        self._picked_at = {picked: at for picked, at in picks.items() if now - at < _PICK_LASTS}
        folder.control.write("watcher", {"picked": list(self._picked_at)})
        frame = folder.control.read("frame")
        if frame is None:
            return None
        ground = palette(colours_of(frame["activities"]))
        if with_ground:
            ground = ground | folder.control.read("ground")
        details = frame.pop("picked").get(str(person))
        return LiveFrame.model_construct(ground=ground, person=details, **frame)

    def send(self, folder: RunFolder, step: SentStep) -> None:
        """Hands over a step, and waits until the run takes it or ends."""
        control = folder.control
        with self._sending:
            self._withdrawn.clear()
            control.remove("receipt")
            if _is_simulating(folder):
                control.write("inbox", step.model_dump(mode="json"))
            while (receipt := control.read("receipt")) is None and _is_simulating(folder):
                if self._withdrawn.wait(0.05):
                    if control.read("inbox"):
                        control.remove("inbox")
                        raise HTTPException(409, "The step was withdrawn.")
                    self._withdrawn.clear()  # The run has it already.
            control.remove("inbox")
        if receipt and receipt["refusal"]:
            raise InputError(receipt["refusal"])

    def withdraw(self) -> None:
        """Takes back the step that is waiting, unless the run has already picked it up."""
        self._withdrawn.set()


def _is_simulating(folder: RunFolder) -> bool:
    return folder.is_being_written and bool(folder.control.read("frame"))
