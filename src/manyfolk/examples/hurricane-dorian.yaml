format: 1
title: Was it Hurricane Dorian that kept South Carolina at home, or Labor Day?
people: {from: us-adults, state: SC, size: 1000, describe: [gender, age_group]}
questions:
  interview: {text: "How has the weather changed what you did this week?", type: text, sample: 3}

start: 2019-08-28  # a Wednesday. Monday 2 September is Labor Day.
worlds: {town: {residents: 20000}}
# `calm` has the holiday and no storm. `storm` has the storm on its true dates. `early` has it over the holiday
# weekend, where AgentSociety put it.
arms: [calm, storm, early]
replicates: 6
timeline:
  - &fair
    weather: Warm and partly cloudy today, with light winds.
    paraphrase: Today will be warm, with some cloud and a gentle breeze.
  - live: 3 days
  - weather: &passing Hurricane Dorian is passing just off the coast, with 110 mph winds at sea. Rain and strong gusts today.
    paraphrase: &reworded Expect rain and strong gusts today, as Hurricane Dorian goes by offshore with winds of 110 mph.
    opposite: &reversed The hurricane has turned far out to sea. Clear skies, calm air and dry roads all day.
    arms: [early]
  - live: 3 days
  - *fair
  - weather: Dry and warm today. Hurricane Dorian is over the Bahamas, and may come near the coast on Thursday.
    paraphrase: Today is warm and dry. Hurricane Dorian, now at the Bahamas, could approach the coast by Thursday.
    arms: [storm]
  - live: 1 day
  - weather: Cloudy, with showers later. Hurricane Dorian is off Florida, and should pass our coast tomorrow.
    paraphrase: Overcast, and some rain later on. Hurricane Dorian lies off Florida, and is due off our coast tomorrow.
    arms: [storm]
  - live: 1 day
  - {weather: *passing, paraphrase: *reworded, opposite: *reversed, arms: [storm]}
  - live: 1 day
  - *fair
  - live: 1 day
  - ask: [interview]

measures:
  # Flows between places are nearer to trips than to anything else here.
  storm_alone:
    label: Trips, against the calm arm
    sql: |
      with daily as (select arm, replicate, day as time, avg(trips) as trips from days group by all)
      select own.arm, replicate, time, own.trips / calm.trips as value
      from daily own join daily calm using (replicate, time) where calm.arm = 'calm'
    at: 8
    observed:
      source: GeoDS Lab's phone data (Kang et al., 2020), in South Carolina against Tennessee and Ohio
      arm: storm
      values: [1.0, 1.0, 1.03, 1.01, 1.0, 0.99, 0.95, 0.92, 0.8, 0.96]
      error: 0.02
  holiday_alone:
    label: Trips on Labor Day, against an ordinary weekday
    sql: |
      select arm, replicate, avg(trips) filter (day = 5) / avg(trips) filter (day < 3) as value from days group by all
    observed: {source: "GeoDS Lab's phone data, in Tennessee and Ohio", values: 0.85, error: 0.02}
  trips: {at: 8}
