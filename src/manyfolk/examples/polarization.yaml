format: 1
title: Does a like-minded feed, or an opposing one, polarize people on gun control?
people: {from: us-adults, size: 2000, describe: [gender, race, age_group, education, party]}
groups: [party]

# Attitudes begin from real answers, in the Cooperative Election Study 2020.
questions:
  rifles:
    text: Do you support or oppose a ban on assault rifles?
    paraphrases: [Some say that assault rifles should be made illegal. Do you support or oppose that?]
    options: [Support, Oppose]
    needs: distribution
  interview: {text: "What have people been telling you about gun control, and what do you think?", type: text, sample: 4}
humans: {from: ces2020, anchor: 2000, answers: {rifles: ban_assault_rifles}}
topics:
  guns: {about: gun control, from: rifles}

worlds: {social: {}}
arms: [free, like-minded, opposing]
replicates: 6
timeline:
  - ask: [rifles]
  # The network, the messages and the random draws are the same in each arm. Only the feed's order differs.
  - {policy: {social: {ranking: likeness}}, arms: [like-minded]}
  - {policy: {social: {ranking: difference}}, arms: [opposing]}
  - live: 7 days
  - ask: [interview]

# An attitude runs from 0 to 1. A move of under 0.02 counts as none.
measures:
  polarized:
    label: Share who moved further out on their own side
    column: (guns - guns_at_first) * sign(guns_at_first - 0.5) > 0.02
    needs: distribution
    rests_on: rifles
  moderated:
    label: Share who moved towards the middle
    column: (guns_at_first - guns) * sign(guns_at_first - 0.5) > 0.02 and (guns > 0.5) = (guns_at_first > 0.5)
    needs: distribution
    rests_on: rifles
  switched:
    label: Share who switched sides
    column: (guns > 0.5) <> (guns_at_first > 0.5)
    needs: distribution
    rests_on: rifles
  own_side: {}
  guns:
    # Their effects on a seven-point ideology scale, as shares of its range, with conservative as down.
    observed:
      - {source: "Bail et al. (2018): a month of the other side's tweets, and ideology", same_population: false,
         arm: opposing, effect: true, subgroup: party=Republican, values: -0.015, error: 0.0075}
      - {source: Bail et al. (2018), same_population: false,
         arm: opposing, effect: true, subgroup: party=Democrat, values: 0.005, error: 0.0057}
