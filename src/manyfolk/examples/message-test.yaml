format: 1
title: Which message wins the most support for a new nuclear plant?
people: {from: us-adults, size: 20000}
groups: [party, gender]

questions:
  plant:
    text: Do you support or oppose building a nuclear power plant in your state?
    type: scale
    options: [Strongly oppose, Somewhat oppose, Neither, Somewhat support, Strongly support]

# For a file of your own, write: sweep: {message: {from: messages.csv, column: text}}
sweep:
  message:
    - Nuclear plants run day and night without burning anything, so they keep the air clean and cut carbon emissions.
    - A new plant would bring 3,000 construction jobs to the state, and 600 well-paid ones for sixty years.
    - For each unit of power, nuclear energy has killed fewer people than coal, oil or gas, and about as few as wind.
    - With a plant of our own, we would not depend on foreign fuel, and a family's power bill would stay steady.
    - France gets about two thirds of its electricity from nuclear plants.
    - The last plant built in this country opened seven years late, and its customers are paying for the overruns.
timeline:
  - tell: "{message}"
