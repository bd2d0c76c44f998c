"""Prints the town's elasticities, its response to two real charges, and a closure's effect for two sizes of sample.

Usage: python benchmarks/validation/levers.py FOLDER [NEWPORT_MAP]
"""

import math
import sys
from pathlib import Path

import manyfolk

CENTRE = "kind <> 'outside' and sqrt((x - median(x) over ()) ** 2 + (y - median(y) over ()) ** 2) < 1200"
LEVERS = {
    "fare": {"fare": 400},
    "fuel": {"fuel_price": 180},
    "headway": {"bus_frequency": 0.5},
    "stockholm": {"charge": {"places": CENTRE, "cents": 400}},
    "london": {"charge": {"places": CENTRE, "cents": 800}},
}
_COUNTS = f"""
with marked as (select place, {CENTRE} as central from places)
select arm, count(*) filter (mode = 'bus') as rides, sum(metres) filter (mode = 'car') as driven,
       count(*) filter (mode in ('car', 'taxi') and there.central and not here.central) as entries
from trips join marked here on here.place = origin join marked there on there.place = destination group by arm
"""


def run(out, size, town, steps):
    timeline = [*(step | {"arms": [arm]} for arm, step in steps.items()), {"live": "1 day"}]
    study = {"model": "none", "people": {"size": size}, "worlds": {"town": town}, "replicates": 4}
    fixed = {name: own["value"] for name, own in manyfolk.Study(study).parameters().items() if "sensitivity" in name}
    fixed |= {"town.value_of_time": 15, "town.waiting_weight": 2.5, "town.patience": "15 minutes"}
    return manyfolk.Study(study | {"arms": ["control", *steps], "timeline": timeline, "parameters": fixed}).run(out)


def levers(folder):
    town = {"residents": 45_000, "modes": {"walk": 25, "bike": 5, "car": 55, "bus": 15}}
    done = run(folder / "levers", 10_000, town, {arm: {"policy": {"town": own}} for arm, own in LEVERS.items()})
    counts = {row["arm"]: row for row in done.query(_COUNTS).to_dicts()}
    for arm, count in (("fare", "rides"), ("fuel", "driven"), ("headway", "rides")):
        print(f"{arm} elasticity: {math.log2(counts[arm][count] / counts['control'][count]):.2f}")
    for arm in ("stockholm", "london"):
        print(f"{arm}: entries {counts[arm]['entries'] / counts['control']['entries'] - 1:+.0%}")


def closure(folder, osm):
    town = {"map": osm, "residents": 80_000, "country": "GB-WLS"}
    for size in (1500, 6000):
        done = run(
            folder / str(size), size, town, {street: {"close": street} for street in ("Usk Way", "Chepstow Road")}
        )
        print(size, done.effects.filter(measure="travelling", subgroup="all").select("arm", "estimate").rows())
        minutes = "date_diff('minute', depart, arrive)"
        longest = f"max({minutes}), arg_max(mode, {minutes}), arg_max(metres, {minutes})"
        print(done.query(f"select arm, quantile_cont({minutes}, 0.99), {longest} from trips group by arm").rows())


if __name__ == "__main__":
    folder, *osm = map(Path, sys.argv[1:])
    closure(folder, osm[0].resolve()) if osm else levers(folder)
