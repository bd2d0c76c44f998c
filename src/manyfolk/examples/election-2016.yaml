format: 1
title: "Clinton or Trump? The 2016 presidential election, as it looked the day before"
people: {from: us-adults, size: 1000000}
groups: [party, race, gender, age_group, education]

election:
  office: president of the United States
  year: 2016
  rule: electoral-college
  candidates:
    Democratic:
      name: Hillary Clinton
      about: a Democrat and former secretary of state, who wants a path to citizenship and tighter gun laws.
    Republican:
      name: Donald Trump
      about: a Republican businessman, who wants a border wall and new trade deals.
    Other:
      name: Someone else
      about: a third-party or independent candidate.
  poll: {Democratic: 45.68, Republican: 41.84}  # the last national average, from FiveThirtyEight's polls
  results: official  # for scoring only
  blind: false  # true hides the year and the names, in case the model remembers who won
