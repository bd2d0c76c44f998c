import numpy as np
import pytest

from manyfolk.core.errors import RunStopped
from manyfolk.stats.offsets import offsets


def test_a_target_that_is_out_of_reach_stops_the_run():
    ruled_out = np.array([[0.0, -1000.0]])
    with pytest.raises(RunStopped, match="could not be brought to their target shares"):
        offsets(ruled_out, np.ones(1), np.zeros(1, int), np.array([[0.2, 0.8]]))
