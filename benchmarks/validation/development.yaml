# The questions on which the prompts and the priors were chosen. None of them counts in the published figures.
people: {from: us-adults, size: 20000}
groups: [party, race, gender, age_group, education]
questions:
  welfare: {text: "Should federal spending on welfare programs be increased or decreased?", options: [Increased, Decreased]}
  felons: {text: "Do you favor or oppose allowing convicted felons to vote once they complete their sentence?", options: [Favor, Oppose]}
  wall: {text: "Do you favor or oppose building a wall on the U.S. border with Mexico?", options: [Favor, Oppose]}
  adopt: {text: "Should gay and lesbian couples be allowed to adopt children?", options: [Yes, No]}
  sexist: {text: "Do you agree or disagree: many women interpret innocent remarks as sexist.", type: scale, options: [Agree strongly, Agree somewhat, Neither agree nor disagree, Disagree somewhat, Disagree strongly]}
humans:
  from: anes2020.csv.gz
  weight: weight
  answers: {welfare: V201312, felons: V201360, wall: V201424, adopt: V201415, sexist: V201639}
