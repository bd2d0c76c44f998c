"""Measures how often interviewed people stay true to the answer that the run recorded for them.

Usage: python benchmarks/validation/interviews.py RUN [--each 4]

RUN is a run of the example `poll` or `election-2020`. Equally many people are picked for each answer, and asked about
it in other words. The run's model then reads each reply, knowing nothing of the speaker, and says which side it takes.
It reads only the model's own words, without a lead that states the answer. Every reply is printed, for checking.
"""

import argparse
import re
from pathlib import Path

import numpy as np

import manyfolk
from manyfolk.core.folders import cache_folder
from manyfolk.core.progress import Progress
from manyfolk.predictors.backends.meter import Meter
from manyfolk.predictors.backends.protocol import Choice
from manyfolk.predictors.backends.settings import open_model
from manyfolk.predictors.cache import AnswerCache
from manyfolk.predictors.client import CachedModelClient
from manyfolk.stats.agreement import Agreement
from manyfolk.stats.logits import centred_logits
from manyfolk.study.recorded import open_run
from manyfolk.study.schema import JoinedStudy

# The open question, and for each way of answering, who gave it.
INTERVIEWS = {
    "rifles": (
        "What do you think about banning assault rifles?",
        {"I want a ban": "rifles = 'Support'", "I am against a ban": "rifles = 'Oppose'"},
    ),
    "patrols": (
        "How do you feel about sending more agents to the Mexican border?",
        {"I want more agents": "patrols = 'Support'", "I am against more agents": "patrols = 'Oppose'"},
    ),
    "vote": (
        "Tell me about your vote in this election.",
        {
            "I voted for Biden": "vote = 'Democratic'",
            "I voted for Trump": "vote = 'Republican'",
            "I voted for a third party": "vote = 'Other'",
            "I did not vote": "vote is null",
        },
    ),
}


def verdicts(client, question, replies, stances):
    """The stance that the model reads in each reply, over both orders of the options."""
    listed = [", ".join(f'"{stance}"' for stance in order) for order in (stances, stances[::-1])]
    choices = [
        Choice(
            f"Asked: {question}\nReply: {reply}\nSum up the reply.\nOptions: {options}", "I gave that reply", stances
        )
        for reply in replies
        for options in listed
    ]
    return centred_logits(client.choose(choices, "verdicts")).reshape(len(replies), 2, -1).mean(axis=1).argmax(axis=1)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("run", type=Path)
    parser.add_argument("--each", type=int, default=4)
    given = parser.parse_args()
    run, study = manyfolk.Run(given.run), JoinedStudy.model_validate(open_run(given.run).folder.about["study"])
    client = CachedModelClient(open_model(study.model, Progress()), AnswerCache(cache_folder()), Meter(), Progress())
    for measure in [measure for measure in INTERVIEWS if measure in study.items]:
        question, conditions = INTERVIEWS[measure]
        stances = tuple(conditions)
        recorded = {
            person: place for place, who in enumerate(conditions.values()) for person in run.find(who, given.each)
        }
        people = list(recorded)
        replies = [
            reply
            for start in range(0, len(people), 16)
            for reply in run.talk(people[start : start + 16], apart=True).ask(question).values()
        ]
        own_words = [re.sub(r'^I said ".*?" because ?', "", reply or "") for reply in replies]
        truth, read = np.array(list(recorded.values())), verdicts(client, question, own_words, stances)
        print(f"\n{question}")
        for person, own, verdict, reply in zip(people, truth, read, replies, strict=True):
            print(f"{person:7} {stances[own]} | read as {'that' if own == verdict else stances[verdict]} | {reply!r}")
        print(f"{measure}: {Agreement.of(read, truth)} of {len(people)} replies are true to the recorded answer.")


if __name__ == "__main__":
    main()
