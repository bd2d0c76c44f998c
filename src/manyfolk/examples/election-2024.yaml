format: 1
title: "Harris or Trump? The 2024 presidential election, as it looked the day before"
people: {from: us-adults, size: 1000000}
groups: [party, race, gender, age_group, education]

election:
  office: president of the United States
  year: 2024
  rule: electoral-college
  candidates:
    Democratic:
      name: Kamala Harris
      about: the Democratic vice president, who wants to restore abortion rights and help with housing costs.
    Republican:
      name: Donald Trump
      about: a Republican and former president, who wants mass deportations and tariffs.
    Other:
      name: Someone else
      about: a third-party or independent candidate.
  poll: {Democratic: 48.04, Republican: 46.81}  # the last national average, from FiveThirtyEight's polls
  results: official  # for scoring only
  blind: false  # true hides the year and the names, in case the model remembers who won
