format: 1
title: What would a charge to drive into the centre do?
people: {from: us-adults, size: 4000}
groups: [income]
model: none  # People respond to time and money by published elasticities, so no model is needed.

worlds:
  town: {residents: 45000, modes: {walk: 25, bike: 5, car: 55, bus: 15}}
arms: [control, charge, with-buses]
replicates: 4
timeline:
  - policy:
      town:
        charge:
          places: sqrt((x - median(x) over ()) ** 2 + (y - median(y) over ()) ** 2) < 1200
          cents: 400
    arms: [charge, with-buses]
  - {policy: {town: {bus_frequency: 2, fare: 100}}, arms: [with-buses]}
  - live: 1 day

measures:
  entries:
    label: Drives into the centre, against the control arm
    sql: |
      with centre as (select place from places qualify sqrt((x - median(x) over ()) ** 2 + (y - median(y) over ()) ** 2) < 1200),
      drives as (
        select arm, replicate, count(*) as entries from trips
        where mode in ('car', 'taxi') and destination in (from centre) and origin not in (from centre) group by all)
      select own.arm, replicate, own.entries / usual.entries as value
      from drives own join drives usual using (replicate) where usual.arm = 'control'
    observed:
      {source: "Stockholm's charge of 1 to 2 euros each way (Börjesson et al., 2012)", same_population: false,
       arm: charge, effect: true, values: -0.2}
  travel_cents: {}
