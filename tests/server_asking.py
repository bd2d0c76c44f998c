"""What the tests of the server back end ask, and how."""

import pytest

from manyfolk.predictors.backends.meter import Meter
from manyfolk.predictors.backends.protocol import Choice

SECRET = "sk-test-0123456789abcdef"
NO_LOGPROBS = ("logprobs", "top_logprobs")
SHARES = pytest.approx((0.7, 0.3))


def choice(age=40, options=("Support", "Oppose")):
    listed = ", ".join(f'"{option}"' for option in options[:-1]) + f' or "{options[-1]}"'
    return Choice(f"Should the wage rise?\nOptions: {listed}", f"I am {age} years old.", options)


def merged(batches):
    return {place: answer for batch in batches for place, answer in batch.items()}


def ask(model, question=None, meter=None):
    return merged(model.choose([question or choice()], meter or Meter()))[0]


def until_stopped(batches, error, match):
    answers = {}
    with pytest.raises(error, match=match):
        for batch in batches:
            answers |= batch
    return answers
