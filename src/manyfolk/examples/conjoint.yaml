format: 1
title: What do voters look for in a candidate for mayor?
people: {from: us-adults, size: 20000}
groups: [party]

factors:
  job: [teacher, business owner, lawyer]
  record: [has never held office, has served on the council, was once fined for fraud]
  promise: [lower taxes, more buses]

questions:
  vote:
    text: A {job} who {record} is running for mayor, and promises {promise}. Would you vote for them?
    options: [Yes, No]
