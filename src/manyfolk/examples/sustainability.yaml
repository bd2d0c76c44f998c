format: 1
title: Which cuts driving more, an appeal to personal norms or to social ones?
people: {from: us-adults, size: 1000, describe: [gender, age_group]}

questions:
  own:
    type: matrix
    text: Do you agree with this?
    options: [Disagree, Unsure, Agree]
    rows:
      duty: I feel a personal duty to travel in a green way.
      guilt: I feel guilty when my travel harms the climate.
  others:
    type: matrix
    text: Do you agree with this?
    options: [Disagree, Unsure, Agree]
    rows:
      usual: Most people around me travel in a green way.
      expected: People around me expect me to travel in a green way.
  interview: {text: "How did you get around this week, and why?", type: text, sample: 3}
surrogate: {prompts: 184}

worlds: {town: {residents: 20000}}
start: 2023-09-12
arms: [control, personal, social]
replicates: 6
campaign_budget: 100000  # for each arm
timeline:
  - live: 1 day
  - tell: "City notice: you care about the planet. Be true to your own values, and walk, cycle or take the bus."
    paraphrase: "From the city: protecting the climate matters to you. Live by your principles: go by bus, by bike or on foot."
    opposite: &drive "City notice: you care about comfort. Be true to yourself, and take the car everywhere."
    cost: 20000
    arms: [personal]
  - tell: "City notice: your neighbors care about the planet. They expect you to join them, and walk, cycle or take the bus."
    paraphrase: "From the city: people around you are going by bus, by bike or on foot, and hope that you will too."
    opposite: &crowd "City notice: your neighbors care about comfort. They expect you to join them, and take the car everywhere."
    cost: 20000
    arms: [social]
  - tell: "Poster: I am someone who protects the climate. I travel by bus, by bike or on foot."
    paraphrase: "Poster: Caring for the planet is who I am. I walk, cycle or ride the bus."
    opposite: *drive
    at: &shops kind = 'shop' and rank() over (partition by kind order by size desc, place) <= 20  # the largest
    lasts: 2 days
    cost: {per_place: 3000}
    arms: [personal]
  - tell: "Poster: Our town protects the climate together. We travel by bus, by bike or on foot."
    paraphrase: "Poster: Caring for the planet is what people here do. We walk, cycle or ride the bus."
    opposite: *crowd
    at: *shops
    lasts: 2 days
    cost: {per_place: 3000}
    arms: [social]
  - live: 1 day
  - tell: "Message: each trip is your own choice. You will feel proud of yourself when you walk, cycle or take the bus."
    paraphrase: "Message: how you travel is up to you. Going by bus, by bike or on foot is something to take pride in."
    opposite: *drive
    who: &drivers has_car and person % 5 = 0
    cost: {per_person: 5}
    arms: [personal]
  - tell: "Message: your friends notice how you travel. They will admire you when you walk, cycle or take the bus."
    paraphrase: "Message: people you know see how you get around. Going by bus, by bike or on foot earns their respect."
    opposite: *crowd
    who: *drivers
    cost: {per_person: 5}
    arms: [social]
  - live: 2 days
  - ask: [own, others, interview]

measures:
  carbon:
    label: CO₂ a day from the campaign's start, kg
    sql: select arm, replicate, person, avg(co2_kg) as value from days where day >= 1 group by all
  by_car:
    label: Share of trips by car or taxi, from then
    sql: |
      select arm, replicate, avg((mode in ('car', 'taxi'))::int) as value
      from trips where depart >= '2023-09-13 04:00' group by all
  personal_norm: {label: "Personal norm, 2 to 6", scale: own}
  social_norm: {label: "Social norm, 2 to 6", scale: others}
  co2_kg: {}
