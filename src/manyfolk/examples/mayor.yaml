# The town, its candidates and the poll are made up. Put in your own.
format: 1
title: Who will be mayor of Millbrook, and what could change it?
people:
  from: us-adults
  state: Ohio
  size: 30000
  margins:  # from your town's census profile
    age_group: {18-29: 26, 30-39: 17, 40-49: 15, 50-59: 15, 60-69: 14, 70+: 13}
groups: [party, age_group]

election:
  office: mayor of Millbrook
  candidates:
    Dana Reyes: a progressive nurse, who wants cheaper housing and more buses.
    Walt Brandt: a conservative shop owner, who wants lower taxes and more police.
    Kim Osei: a moderate engineer, who wants to fix the roads and balance the budget.
  poll: {Dana Reyes: 38, Walt Brandt: 35, Kim Osei: 17}  # leave out the undecided
  turnout: 40

arms: [control, scandal, youth]
timeline:
  - {tell: "Dana Reyes has been charged with stealing from a charity.", arms: [scandal]}
  - {turnout: +15, who: "age < 30", arms: [youth]}
