# A manyfolk study. `manyfolk estimate` on this file says what it will take, and `manyfolk run` runs it.
format: 1
title: Should the minimum wage rise?
seed: 1

# A model on huggingface.co or in a folder, `none` for the baseline alone, or a server:
# model: {server: "http://localhost:8000/v1", name: my-model}
model: HuggingFaceTB/SmolLM3-3B

# Add `state: Ohio` for one state. Or use your own respondents, one to a row:
# people: {from: panel.csv, weight: weight, describe: [age, gender, party]}
people: {from: us-adults, size: 10000}

# Results are shown for everyone, and for each value of these columns.
groups: [party, age_group]

questions:
  wage:
    text: Should the minimum wage rise to $15 an hour?
    options: [Yes, No]
    # Other wordings show how much the result owes to this one.
    paraphrases: [Would you like the lowest legal pay to be raised to $15 an hour?]
  # Other types are multiple, scale, matrix, number and text. `recall` lets people see an earlier answer.
  # why: {text: "Why do you say that?", type: text, recall: [wage]}

# Without real answers, nothing sets the level or checks the result. Even 25 respondents help.
# humans: {from: pilot.csv, answers: {wage: q1}}

# For an experiment, name the arms and say who is told what. Effects are against the first arm.
# arms: [control, warned]
# timeline:
#   - {tell: "Economists warn that it would cost jobs.", arms: [warned]}
#   - ask: [wage]

# Hard caps. A run stops before it would pass one, and goes on when you raise it.
# budget: {prompts: 2000}
