import pytest

from manyfolk.predictors.backends.protocol import Prompt
from manyfolk.predictors.replies import tidy_reply


@pytest.mark.parametrize(("written", "said"), [("Yes. It is 2.5 tim", "Yes."), ("我同意。因为工", "我同意。")])
def test_a_sentence_that_was_cut_short_is_dropped_in_scripts_with_no_spaces_too(written, said):
    assert tidy_reply(Prompt(()), written) == said
