"""The rules for an election's steps."""

from collections.abc import Collection, Sequence

from manyfolk.core.settings import Mistake, first_repeat
from manyfolk.features.election.ballot import Ballot
from manyfolk.features.election.settings import TURNOUT, VOTE, ElectionSettings
from manyfolk.features.election.timeline import ElectionStep


def with_turnout(step: ElectionStep) -> ElectionStep:
    """The step, asking for turnout just before the vote if it asks for the vote."""
    if VOTE not in step.ask:
        return step
    names = [name for name in step.ask if name != TURNOUT]
    names.insert(names.index(VOTE), TURNOUT)
    return step.model_copy(update={"ask": tuple(names)})


def check_election(
    election: ElectionSettings | None, questions: Collection[str], steps: Sequence[ElectionStep], arms: Sequence[str]
) -> None:
    """Refuses a timeline that does not hold the election exactly once, or that changes it in an impossible way."""
    changes = {number: step for number, step in enumerate(steps) if step.candidates or step.turnout is not None}
    if election is None:
        if changes:
            raise Mistake("This step changes an election, and the study has no `election`.", "timeline", min(changes))
        return
    for name in questions:
        if name.casefold() in (TURNOUT, VOTE):
            raise Mistake(f"The election asks {name!r} itself. Give this question another name.", "questions", name)
    held = [number for number, step in enumerate(steps) if TURNOUT in step.ask]
    if len(held) != 1 or VOTE not in steps[held[0]].ask:
        message = f"The election is held once, by the step that asks {VOTE!r}. Use arms to compare outcomes."
        raise Mistake(message, "timeline", *held[-1:])
    ballots = dict.fromkeys(arms, Ballot.of(election))
    for number, step in changes.items():
        place = ("timeline", number)
        if number > held[0]:
            raise Mistake("The election is over by this step. Move it before the vote.", *place)
        if step.candidates and step.happens_in(arms[0]):
            message = f"The first arm, {arms[0]!r}, has the election's own candidates. List other `arms` for this step."
            raise Mistake(message, *place)
        election.check_known(
            step.candidates, *place, "candidates", mend="A newcomer takes the key of whom they replace."
        )
        for arm in filter(step.happens_in, arms):
            ballots[arm] = ballots[arm].changed(step.candidates)
            names = ballots[arm].names
            if (repeat := first_repeat(names)) is not None:
                raise Mistake(f"Two candidates are now called {names[repeat]!r}.", *place, "candidates")
