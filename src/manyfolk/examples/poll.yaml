format: 1
title: What do Americans think about guns, the border and the police?
people: {from: us-adults, size: 100000}
groups: [party, race, gender, age_group, education]

questions:
  rifles:
    text: Do you support or oppose a ban on assault rifles?
    paraphrases: [Some say that assault rifles should be made illegal. Do you support or oppose that?]
    options: [Support, Oppose]
  patrols:
    text: Do you support or oppose more patrols on the border with Mexico?
    options: [Support, Oppose]
  police:
    text: Do you support or oppose cutting the police by a tenth, to fund other public services?
    options: [Support, Oppose]

# For comparison, the model also plays each person on one question, as the published systems do. That is the slow part.
raw: [rifles]

# Real answers from the Cooperative Election Study 2020, which the calibration has never seen. A hundred anchor the
# model, as a small pilot of yours would, and the other 60,000 or so score the result.
humans:
  from: ces2020
  anchor: 100
  answers: {rifles: ban_assault_rifles, patrols: increase_border_patrols, police: decrease_police}
