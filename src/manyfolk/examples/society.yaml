format: 1
title: A month in a society of 10,000
people: {from: us-adults, size: 10000, describe: [gender, age_group, employment, party]}
groups: [employment]
topics: {guns: gun control}

start: 2023-09-01
worlds: {town: {}, social: {}, economy: {}}
timeline:
  - live: 1 month
