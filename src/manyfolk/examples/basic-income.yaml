format: 1
title: What would $1,000 a month do for Texans?
people: {from: us-adults, state: TX, size: 2000, describe: [gender, age_group, income]}
groups: [income]

questions:
  cesd:  # The CES-D (Radloff, 1977), which is in the public domain. Its answers are shortened for a small model.
    type: matrix
    text: How often was this true of you in the past week?
    options: [Rarely, Sometimes, Often, Mostly]
    rows:
      bothered: I was bothered by things that usually don't bother me.
      appetite: I did not feel like eating; my appetite was poor.
      blues: I felt that I could not shake off the blues even with help from my family or friends.
      good: I felt that I was just as good as other people.
      focus: I had trouble keeping my mind on what I was doing.
      depressed: I felt depressed.
      effort: I felt that everything I did was an effort.
      hopeful: I felt hopeful about the future.
      failure: I thought my life had been a failure.
      fearful: I felt fearful.
      sleep: My sleep was restless.
      happy: I was happy.
      talk: I talked less than usual.
      lonely: I felt lonely.
      unfriendly: People were unfriendly.
      enjoyed: I enjoyed life.
      crying: I had crying spells.
      sad: I felt sad.
      disliked: I felt that people dislike me.
      going: I could not get "going".
  interview: {text: "How have you been managing for money, and has anything changed?", type: text, sample: 4}
surrogate: {prompts: 184}

start: 2024-01-01
worlds: {economy: {funding: tax}}
arms: [control, universal, trial]
replicates: 6
timeline:
  - live: 8 years
  # Everyone gets it, and a flat levy on all other income pays for it, month by month.
  - {set: {basic_income: 1000}, arms: [universal]}
  # As in a real trial: only those on low incomes get it, and a donor pays.
  - {policy: {economy: {funding: outside}}, arms: [trial]}
  - {set: {basic_income: 1000}, who: "income = 'Under $30k'", arms: [trial]}
  - live: 2 years
  - ask: [cesd, interview]

measures:
  depression:
    label: Depression (CES-D, 0 to 60)
    scale: cesd
    lowest: 0
    reversed: [good, hopeful, happy, enjoyed]
    norm: {mean: 8.9, sd: 8.8, source: "294 adults, in Afifi et al., Practical Multivariate Analysis"}
  spent:
    label: Monthly spending over the two years, dollars
    sql: select arm, replicate, person, avg(spending) as value from months where month >= 96 group by all
    observed:
      {source: "Bartik et al. (2024): low-income adults, net of under-reporting", same_population: false,
       arm: trial, effect: true, subgroup: income=Under $30k, values: 730, error: 40}
  worked:
    label: Monthly hours of work over the two years
    sql: select arm, replicate, person, avg(hours_worked) as value from months where month >= 96 group by all
  prices: {}
  spending: {label: "Monthly spending, dollars"}
  levy_rate: {}
