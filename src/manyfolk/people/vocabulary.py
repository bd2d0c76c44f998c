"""The attributes of us-adults, and what the CES, the ANES and the ACS call them and their levels."""

import re

import polars as pl

from manyfolk.people.states import REGION_OF_STATE, STATE_NAMES

ADULT_AGE = 18
LEVELS = {
    "state": tuple(STATE_NAMES),
    "region": tuple(sorted(set(REGION_OF_STATE.values()))),
    "age_group": ("18-29", "30-39", "40-49", "50-59", "60-69", "70+"),
    "gender": ("Female", "Male"),
    "race": ("White", "Black", "Hispanic", "Other"),
    "education": ("No high school", "High school", "Some college", "College degree", "Postgraduate"),
    "income": ("Under $30k", "$30k-60k", "$60k-100k", "$100k-150k", "$150k or more"),
    "employment": ("Full-time", "Part-time", "Unemployed", "Retired", "Disabled", "Homemaker", "Student", "Other"),
    "party": ("Democrat", "Independent", "Republican", "Other"),
    "ideology": ("Very liberal", "Liberal", "Moderate", "Conservative", "Very conservative"),
}
_ORDERED = {"age_group", "education", "income", "ideology"}

# In the order that a persona tells them, the most telling last. Within an attribute, the first name is preferred.
COLUMN_NAMES = {
    "gender": ("gender", "sex"),
    "race": ("race", "raceethnicity", "ethnicity", "ethnicitysimplified"),
    "age_group": ("agegroup", "ageband", "age"),
    "education": ("education", "educ", "educationalattainment"),
    "employment": ("employment", "employ", "employmentstatus"),
    "income": ("income", "familyincome", "householdincome", "faminc"),
    "state": ("state", "inputstate", "statefips", "statefip"),
    "ideology": ("ideology", "ideo5", "ideo7"),
    "party": ("party", "partyid", "pid3", "party7", "pid7"),
}

_NOT_HISPANIC = "no[nt] (spanish )?hispanic(( or)? latino)?"
_OR_MORE = ".* (or|and) (higher|more|above)"

# Each pattern must match a whole label, in lower case and with punctuation as spaces. The first to match wins.
_SPELLINGS = {
    "gender": {"Female": "f|females?|wom[ae]n", "Male": "m|males?|m[ae]n"},
    "race": {
        "White": f"({_NOT_HISPANIC} )?(white|caucasian)( alone)?( {_NOT_HISPANIC})?",
        "Black": f"({_NOT_HISPANIC} )?(black|(black or )?african american)( alone)?( {_NOT_HISPANIC})?",
        "Hispanic": "(hispanic|latin[oax]).*",
        "Other": f"({_NOT_HISPANIC} )?(asian|native|american indian|alaska native|pacific|middle eastern|two or more"
        "|multi|mixed|(some |all )?other).*",
    },
    "education": {
        "No high school": "(no hs|no high school|(less than( a)?|some) high school|no schooling|nursery|kindergarten).*"
        r"|grade 1 to grade 8|.*grade( 12)? no diploma|(less than )?(\d+(st|nd|rd|th) (and |to )?)+(?<!12th )grade",
        "High school": "hs|ged( or alternative credential)?"
        "|(regular )?high school( (graduate|credential|diploma|or equiv).*)?",
        "Some college": "(some college|some post high school|2 year|associate).*",
        "College degree": "(4 year|bachelor).*|college (degree|graduate)",
        "Postgraduate": "(post ?grad|graduate (or professional )?degree|master|doctora).*"
        "|(advanced|professional( school)?) degree.*",
    },
    "employment": {
        "Full-time": "(working |employed )?full time",
        "Part-time": "(working |employed )?part time",
        "Unemployed": "unemployed( and job seeking)?|(temporarily )?laid off",
        "Retired": "retired",
        "Disabled": "(permanently )?disabled",
        "Homemaker": "homemaker",
        "Student": "student",
        "Other": "other",
    },
    "party": {
        "Democrat": "((not very )?strong |weak )?democrat(s|ic)?",
        "Independent": "independents?|(independent|leans?) (democrat|republican)",
        "Republican": "((not very )?strong |weak )?republicans?",
        "Other": "other( party)?|not sure|no preference",
    },
    "ideology": {
        "Very liberal": "(very|extremely) liberal",
        "Liberal": "(slightly |somewhat )?liberal",
        "Moderate": "moderate|(moderate )?middle of the road",
        "Conservative": "(slightly |somewhat )?conservative",
        "Very conservative": "(very|extremely) conservative",
    },
}

# Labels that cover several standard levels. They show a coarser scale, whose other labels cannot be trusted either:
# beside "No college degree", "College degree" includes postgraduates.
_SPANS = {
    "race": {_NOT_HISPANIC: ("White", "Black", "Other"), "non ?white": LEVELS["race"][1:]},
    "education": {
        "(high school|hs).* or less": LEVELS["education"][:2],
        "no (college )?degree|non college|(less than|no) (a )?bachelor.*|some college or less": LEVELS["education"][:3],
        f"(high school|hs){_OR_MORE}": LEVELS["education"][1:],
        f"(some college|associate){_OR_MORE}": LEVELS["education"][2:],
        f"(bachelor|college|4 year|ba){_OR_MORE}": LEVELS["education"][3:],
    },
    "employment": {
        "working now|employed|armed forces": LEVELS["employment"][:2],
        "not in (the )?labou?r force": LEVELS["employment"][3:],
    },
}


def _words(label: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", label.casefold()))


def attribute_named(column: str) -> str | None:
    """The attribute of us-adults that a column's name stands for."""
    name = _words(column).replace(" ", "")
    return next((attribute for attribute, names in COLUMN_NAMES.items() if name in names), None)


def standard_levels(attribute: str | None, label: str) -> frozenset[str]:
    """The levels of us-adults that a survey's label covers. Bands of age and income are read as ranges instead."""
    words = _words(label.replace("+", " or more"))
    single = {pattern: (level,) for level, pattern in _SPELLINGS.get(attribute or "", {}).items()}
    patterns = _SPANS.get(attribute or "", {}) | single
    return frozenset(next((levels for pattern, levels in patterns.items() if re.fullmatch(pattern, words)), ()))


def standard_level(attribute: str | None, label: str) -> str | None:
    """The one level that a label falls in, if there is one."""
    levels = standard_levels(attribute, label)
    return min(levels) if len(levels) == 1 else None


def is_too_broad(attribute: str | None, label: str) -> bool:
    """Whether a label covers several levels of us-adults, as "No college degree" does."""
    return len(standard_levels(attribute, label)) > 1


def level_column(attribute: str) -> pl.Series:
    """Each level of an attribute once, in the type that us-adults gives it."""
    levels = LEVELS[attribute]
    return pl.Series(attribute, levels, dtype=pl.Enum(levels) if attribute in _ORDERED else pl.Categorical)
