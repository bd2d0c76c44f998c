format: 1
title: "Biden or Trump? The 2020 presidential election, as it looked the day before"
people: {from: us-adults, size: 1000000}
groups: [party, race, gender, age_group, education]

election:
  office: president of the United States
  year: 2020
  rule: electoral-college
  candidates:
    Democratic:
      name: Joe Biden
      about: a Democrat and former vice president, who wants a national pandemic plan and wider health coverage.
    Republican:
      name: Donald Trump
      about: the Republican president, who wants to reopen the economy and limit immigration.
    Other:
      name: Someone else
      about: a third-party or independent candidate.
  poll: {Democratic: 51.82, Republican: 43.41}  # the last national average, from FiveThirtyEight's polls
  results: official  # for scoring only
  blind: false  # true hides the year and the names, in case the model remembers who won
