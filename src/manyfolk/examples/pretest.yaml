format: 1
title: Does a warning about jobs cool support for a $15 minimum wage?
people: {from: us-adults, size: 20000}
groups: [party]

questions:
  wage: {text: "Should the minimum wage rise to $15 an hour?", options: [Yes, No]}
  why: {text: "Why do you say that?", type: text, recall: [wage], sample: 4}

arms: [control, warned]
replicates: 5
timeline:
  - {tell: "Economists warn that a higher minimum wage would cost jobs.", arms: [warned]}
  - ask: [wage, why]
