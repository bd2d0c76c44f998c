"""Works out how many requests an endpoint should have in flight, from how long its replies take."""

FIRST_WINDOW = 4

_MOST_GROWTH = 4
# A reply may take this many times as long as it would alone, or the seconds below if that is longer.
_SLOWDOWN = 3
_HARMLESS_SECONDS = 2.0


class ConcurrencyWindow:
    """The number of requests to keep in flight, which by Little's law is throughput × latency.

    The window is what would bring latency to its target if throughput rose no further. So it keeps growing on a server
    that works in parallel, and leaves only a short queue at one that does not.
    """

    def __init__(self, most: int, timeout: float) -> None:
        self.window: float = min(FIRST_WINDOW, most)
        self._most = most
        self._timeout = timeout
        self._seconds_alone = self._seconds = self._load = 0.0

    def note(self, load: int, seconds: float) -> None:
        """Updates the window for a reply that took these seconds, and was sent with `load` requests in flight."""
        if load == 1 or not self._seconds_alone:
            self._seconds_alone = _smoothed(self._seconds_alone, seconds, 0.5)
        self._seconds = _smoothed(self._seconds, max(seconds, 1e-6), 0.2)
        self._load = _smoothed(self._load, load, 0.2)
        target = min(max(_SLOWDOWN * self._seconds_alone, _HARMLESS_SECONDS), self._timeout / 2)
        if self._seconds <= target:
            growth = min(target / self._seconds, _MOST_GROWTH)
            self.window = min(max(self.window, self._load * growth), self._most)
        else:
            self.window = max(min(self.window, self._load * target / self._seconds), 1)


def _smoothed(mean: float, value: float, weight: float) -> float:
    return mean + weight * (value - mean) if mean else value
