"""What a card says of effects that no humans of the study have checked."""

from collections.abc import Mapping
from typing import Any

from manyfolk.display.words import number, percent
from manyfolk.predictors.effects.trust import FEWEST_TO_SHOW_SKILL


def showed_no_skill(trust: Mapping[str, Any] | None) -> bool:
    return bool(trust and trust["score"] and trust["score"]["studies"] >= FEWEST_TO_SHOW_SKILL and not trust["ranks"])


def effect_trust_sentence(trust: Mapping[str, Any] | None, ranking: bool = False) -> str:
    """`trust` is what a run recorded of the weight that its model's effects have earned, if they were weighted."""
    if trust is None:
        return (
            "The effect's size is unvalidated: it is the model's own, and its interval covers simulation noise only. "
            "A control arm that matches humans does not validate an effect."
        )
    score = trust["score"]
    if not (trust["ranks"] or showed_no_skill(trust)):
        chance = " Its ranking may be no better than chance." if ranking else ""
        return (
            "This model has not been measured on enough real experiments, so its effects count for "
            f"{percent(trust['weight'])} of their size, and their intervals are as wide as real effects vary.{chance} "
            "`manyfolk check-model` measures it."
        )
    if not trust["ranks"]:
        cannot = " It cannot rank these messages." if ranking else ""
        return (
            f"This model showed no skill on {trust['learnt_from']}, so its effects are set to about zero, with the "
            f"spread that real treatments have.{cannot}"
        )
    return (
        f"No humans heard these texts. The effects are the model's, sized on {trust['learnt_from']}. On "
        f"{score['studies']} studies that the fit had not seen, they correlated {number(score['correlation'])} with "
        f"the real effects, and their intervals held {percent(score['coverage'])} of those."
    )
