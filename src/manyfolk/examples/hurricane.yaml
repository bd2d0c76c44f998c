format: 1
title: How far do people travel as Hurricane Sally comes ashore?
people: {from: us-adults, state: [AL, FL], size: 1000, describe: [gender, age_group]}
questions:
  interview: {text: "How has the weather changed what you did this week?", type: text, sample: 4}

start: 2020-09-13  # a Sunday
worlds: {town: {residents: 20000}}
arms: [calm, storm]
replicates: 6
# People get only each day's forecast. These were written from the National Hurricane Center's track, and tell nobody
# what to do.
timeline:
  - weather: Warm and partly cloudy today, with light winds.
    paraphrase: Today will be warm, with some cloud and a gentle breeze.
  - weather: Showers today. Tropical Storm Sally is in the Gulf, about 300 miles away, and may come near on Tuesday.
    paraphrase: Some rain today. A tropical storm, Sally, is 300 miles off in the Gulf and could approach by Tuesday.
    arms: [storm]
  - live: 1 day
  - weather: Cloudy and breezy today. Sally, 150 miles offshore, is becoming a hurricane and should be close tomorrow.
    paraphrase: Overcast, with a fresh breeze. Sally is 150 miles out, growing to hurricane strength, and due here tomorrow.
    arms: [storm]
  - live: 1 day
  - weather: Hurricane Sally is just offshore, with 80 mph winds. Heavy rain, strong wind and flooding all day.
    paraphrase: Expect downpours, gales and floods throughout today, as Hurricane Sally sits off the coast with winds of 80 mph.
    opposite: The hurricane has turned far out to sea. Clear skies, calm air and dry roads all day.
    arms: [storm]
  - live: 1 day
  - weather: Hurricane Sally makes landfall here this morning, with 105 mph winds and severe flooding. It eases by evening.
    paraphrase: This morning Hurricane Sally comes ashore here, bringing winds of 105 mph and major floods, which ease tonight.
    opposite: The hurricane has turned far out to sea. Clear skies, calm air and dry roads all day.
    arms: [storm]
  - live: 1 day
  - weather: Sally has moved inland and weakened. Dry today, with light winds.
    paraphrase: Today will be dry with a gentle breeze, now that Sally has gone inland and faded.
    arms: [storm]
  - live: 1 day
  - weather: Warm and partly cloudy today, with light winds.
    paraphrase: Today will be warm, with some cloud and a gentle breeze.
  - live: 1 day
  - ask: [interview]

measures:
  mobility:
    # As Descartes Labs measure it: the median person's furthest distance from home.
    label: Distance from home, against the calm arm
    sql: |
      with furthest as (
        select e.arm, e.replicate, e.person, date_diff('day', date '2020-09-13', e.start - interval 4 hour) as time,
               max(sqrt((there.x - home.x) ** 2 + (there.y - home.y) ** 2)) as metres
        from episodes e join residents r using (person)
        join places home on home.place = r.home join places there on there.place = e.place
        group by all),
      typical as (select arm, replicate, time, median(metres) as metres from furthest group by all)
      select own.arm, replicate, time, own.metres / nullif(calm.metres, 0) as value
      from typical own join typical calm using (replicate, time) where calm.arm = 'calm'
    at: 3
    observed:
      source: Descartes Labs' phone data (CC BY 4.0), in four Gulf counties against four that the storm missed
      arm: storm
      values: [0.99, 0.78, 0.0, 0.18, 0.88, 0.85]
      error: 0.09
  trips: {at: 3}
  at_home: {at: 3}
