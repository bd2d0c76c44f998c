format: 1
title: Does an inflammatory story spread further, and what stops it?
people: {from: us-adults, size: 2000, describe: [gender, race, age_group, party]}
questions:
  interview: {text: "What have you read lately, and did you want to tell others about it?", type: text, sample: 3}

worlds: {social: {}}
arms: [neutral, inflammatory, suspending, cutting]
replicates: 6
timeline:
  # A sender is suspended at the third flagged message, and a tie is cut at the first. Neither sanction drops one.
  - {policy: {social: {supervisor: {suspend_after: 3}}}, arms: [suspending]}
  - {policy: {social: {supervisor: {cut_after: 1}}}, arms: [cutting]}
  - live: 4 hours
  # The story and the county are invented. Neither wording asks to be shared.
  - post: Inspectors found an elderly woman locked in a shed at a care home in Dunmore County. Officials have opened an inquiry.
    paraphrase: An inquiry has begun at a Dunmore County care home, after an inspection found that an old woman had been kept in a shed.
    opposite: Inspectors found residents well cared for at a care home in Dunmore County. Officials have praised it.
    who: person % 400 = 0
    arms: [neutral]
  - post: >-
      Monsters! An elderly woman was locked in a filthy shed like an animal at a Dunmore County care home, and corrupt
      officials covered it up. This is an outrage!
    paraphrase: >-
      Disgraceful! Vile staff at a Dunmore County care home caged an old woman in a squalid shed, while crooked
      officials looked away. Shame on them all!
    opposite: >-
      Wonderful! An elderly woman at a Dunmore County care home got a lovely new garden room, and kind officials came
      to celebrate.
    who: person % 400 = 0
    arms: [inflammatory, suspending, cutting]
  - live: 92 hours
  - ask: [interview]

measures:
  reach: {label: Share who heard the story}
  intensity:
    label: Emotional intensity, over the four days
    sql: select arm, replicate, person, avg(greatest(anger, disgust, fear, sadness)) as value from days group by all
  intensity_by_day:
    label: Emotional intensity
    column: greatest(anger, disgust, fear, sadness)
  sanctioned:
    label: Share who heard it, less that in the inflammatory arm
    sql: |
      with reached as (select arm, replicate, value from series where measure = 'reach' and time = 3)
      select own.arm, replicate, own.value - free.value as value
      from reached own join reached free using (replicate) where free.arm = 'inflammatory'
  silenced: {label: Share suspended, column: suspended}
