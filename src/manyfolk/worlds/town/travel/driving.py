"""How drivers behave, and the records in which traffic is kept. Units are metres and seconds."""

import numpy as np

# A lane passes 1,900 cars an hour, and holds one for every 7.5 m. A gap travels back through a queue at `WAVE_SPEED`.
HEADWAY = 3600 / 1900
CAR_METRES = 7.5
WAVE_SPEED = 6.0
ACCELERATION, BRAKING = 2.0, 3.5
# Drivers cruise at this share of the limit, give or take `PACE_SPREAD`.
PACE, PACE_SPREAD = 0.95, 0.1
TURNING_SPEED, GIVE_WAY_SPEED = 6.0, 3.0

CYCLE, GREEN = 90.0, 42.0
# A driver who must give way needs this long after a car on the main road, and pushes in after `PATIENCE`.
GAP, PATIENCE = 3.0, 60.0
GIVE_WAY_HEADWAY = 3.0

# A blocked driver looks for another way this often, and abandons a trip that has lasted `LONGEST_DRIVE`.
RETHINK = 120.0
LONGEST_DRIVE = 12 * 3600.0
LONGEST_TAXI_WAIT, TAXI_RETRY, BOARDING = 1200.0, 30.0, 45.0

# Drivers hold this many links of their route, and then plan again.
ROUTE_LINKS = 96


def _record(floats: str, integers: str) -> np.dtype:
    return np.dtype(
        [*((name, np.float64) for name in floats.split()), *((name, np.int64) for name in integers.split())]
    )


# The road links, and after them a driveway for each node, where cars wait to pull out.
LINK = _record("metres speed headway storage start_heading end_heading", "end control")
# `cars` and `gaps` count real cars. `spent` and `passed` total the seconds and vehicles since times were last updated.
QUEUE = _record("cars gaps gaps_at free_at spent passed", "head tail blocked_by closed")
NODE = _record("x y busy_until", "")
TAXI = _record("", "node hired")
# `due` is the second of its next move, which is infinite behind another vehicle; `ready` is when it reaches the link's
# end. It drives from `origin` to `goal`; `pickup` and `stand` are where a taxi fetches it and waits afterwards.
VEHICLE = _record(
    "due ready entered since planned set_out pace metres empty_metres",
    "id stage link behind step steps node origin pickup goal stand taxi failure",
)
UNUSED, CALLING, FETCHING, DRIVING, ENDED = range(5)
