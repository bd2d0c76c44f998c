"""Progress bars on standard error, with the time left."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any

from rich import progress
from rich.console import Console

from manyfolk.core.terminal import printable


@dataclass(frozen=True)
class Progress:
    """Reports the progress of long work: as bars and messages if `shown`, and to any callbacks."""

    shown: bool = False
    watch: Callable[[str, int, int], None] = lambda label, done, total: None
    """Called with a bar's label, steps done and total at every advance. It may pause or stop the work."""
    writing: Callable[[Any, str], None] | None = None
    """Called with each prompt and its reply so far, by a back end that can stream its replies."""
    stalled: Callable[[str], None] = lambda trouble: None
    """Called repeatedly with a sentence, while a model's server gives no replies. It may pause or stop the work."""
    _open: list[progress.Progress] = field(default_factory=list, compare=False)

    def say(self, text: str) -> None:
        if self.shown:
            Console(stderr=True).print(printable(text), markup=False, highlight=False, soft_wrap=True)

    @contextmanager
    def bar(self, label: str, total: int, kept: bool = True) -> Iterator[Callable[[int], None]]:
        """Yields a function that advances a new bar. A bar within another, or not `kept`, vanishes at its end."""
        with ExitStack() as ending:
            bars = self._open[0] if self._open else ending.enter_context(self._display(kept))
            task = bars.add_task(printable(label), total=total)
            if len(bars.tasks) > 1:
                ending.callback(bars.remove_task, task)
            state = bars.tasks[-1]

            def advance(steps: int) -> None:
                bars.advance(task, steps)
                self.watch(label, int(state.completed), total)

            advance(0)  # Starts the clock, so the first batch already gives a time left.
            yield advance

    @contextmanager
    def _display(self, kept: bool) -> Iterator[progress.Progress]:
        columns = (
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeRemainingColumn(elapsed_when_finished=True),
        )
        console = Console(stderr=True)
        with progress.Progress(
            *columns,
            console=console,
            disable=not self.shown,
            transient=not kept and console.is_terminal,
            speed_estimate_period=600,
        ) as bars:
            self._open.append(bars)
            try:
                yield bars
            finally:
                self._open.remove(bars)
