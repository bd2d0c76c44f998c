# The ANES 2020 respondents themselves as the people, against their own answers.
people: {from: anes2020.csv.gz, weight: weight, describe: [gender, race, age, education, ideology, party7]}
groups: [party7, race, gender, age, education]
questions:
  death_penalty:
    text: Do you favor or oppose the death penalty for murder?
    options: [Favor, Oppose]
  climate:
    text: Should the federal government do more about rising temperatures, less, or the same as now?
    options: [More, Less, The same]
  health_care:
    text: Which party would do a better job on health care?
    options: [Democrats, Republicans, Neither]
  aid_to_poor:
    text: Should federal spending on aid to the poor be increased, decreased or kept the same?
    options: [Increased, Decreased, Kept the same]
  highways:
    text: Should federal spending on highways be increased, decreased or kept the same?
    options: [Increased, Decreased, Kept the same]
  stay_home:
    text: Do you agree or disagree that America would be better off keeping out of the world's problems?
    options: [Agree, Disagree]
humans:
  from: anes2020.csv.gz
  answers:
    death_penalty: V201343
    climate:
      column: V201401
      recode: {Should be doing more: More, Should be doing less: Less, Is currently doing the right amount: The same}
    health_care:
      column: V201240
      recode:
        Democrats would do a much better job: Democrats
        Democrats would do a somewhat better job: Democrats
        Not much difference between them: Neither
        Republicans would do a somewhat better job: Republicans
        Republicans would do a much better job: Republicans
    aid_to_poor: V201318
    highways: V201315
    stay_home: V201347
