format: 1
title: A Wednesday in a town of 10,000
people:
  from: us-adults
  size: 10000
  describe: [gender, age_group, employment, income]
groups: [employment, age_group]

start: 2023-09-13
worlds:
  town: {}  # a generated one; for yours, {map: town.osm.pbf, transit: gtfs.zip}
# spotlight: 3  # so many plan and reflect in their own words

timeline:
  - live: 1 day
