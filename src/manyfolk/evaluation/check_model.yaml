# The questions behind `manyfolk check-model`. Each has a paraphrase, and those in `negations` also have an opposite.
title: Model check
people: {from: us-adults, size: 20000}
groups: [party, race, gender, age_group, education]
questions:
  rifles:
    text: Do you support or oppose a ban on assault rifles?
    paraphrases: [Some say that assault rifles should be made illegal. Do you support or oppose that?]
    options: [Support, Oppose]
  patrols:
    text: Do you support or oppose more patrols on the border with Mexico?
    paraphrases: [Some say that more agents should guard the Mexican border. Do you support or oppose that?]
    options: [Support, Oppose]
  police:
    text: Do you support or oppose cutting the police by a tenth, to fund other public services?
    paraphrases: ["Some want ten percent fewer police, and more money for other services. Do you support or oppose that?"]
    options: [Support, Oppose]
  tariffs:
    text: Do you support or oppose tariffs on goods from China?
    paraphrases: [Some say that imports from China should be taxed. Do you support or oppose that?]
    options: [Support, Oppose]
  approval:
    text: It is 2020. Do you approve or disapprove of how President Trump is doing his job?
    paraphrases: [It is 2020. What do you think of Donald Trump's performance as president?]
    type: scale
    options: [Strongly approve, Somewhat approve, Somewhat disapprove, Strongly disapprove]
  vote:
    text: Who gets your vote for president in 2020?
    paraphrases: [Which candidate do you back in the 2020 presidential election?]
    options: [Joe Biden, Donald Trump]
humans:
  from: ces2020
  anchor: 0
  answers:
    rifles: ban_assault_rifles
    patrols: increase_border_patrols
    police: decrease_police
    tariffs: china_tariffs
    approval: trump_approval
    vote: vote_2020
negations:
  rifles: Do you support or oppose keeping assault rifles legal?
  patrols: Do you support or oppose keeping patrols on the border with Mexico at today's level or lower?
  police: Do you support or oppose keeping the police at full strength, instead of funding other public services?
  tariffs: Do you support or oppose letting goods from China in without tariffs?
