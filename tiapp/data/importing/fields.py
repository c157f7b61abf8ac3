"""The fields that a file's columns are mapped to, and the headings that suggest each.

A heading only makes a column a candidate. The step that reads the field checks its contents.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tiapp.data.importing import values
from tiapp.data.importing.files.sheet import Sheet
from tiapp.errors import UserError, suggest

Columns = dict[str, str]  # the column of each field that has one
ITEMS = ("item_1", "item_2", "item_3")


@dataclass(frozen=True)
class Field:
    label: str
    meaning: str
    # Patterns for a heading as `values.bare` gives it, parted by spaces, the likeliest first.
    plain: str  # those that leave little doubt
    vague: str = ""  # those that often head something else
    rare: bool = False  # the window offers the field only on request

    @property
    def headings(self) -> str:
        return f"{self.plain} {self.vague}"


_ITEM = "(item|stim|stimulus|option|opt|rank|image|img|picture|pic|object|symbol|cue|s)"
_NUMBER = "(id|no|nr|n|num|number|name|code|index|idx)?"
# Headings of columns that hold the right item and the wrong one, wherever they stood.
BETTER = rf"{_ITEM}(plus|pos|correct)|(correct|rewarded|positive){_ITEM}|target{_ITEM}?"
WORSE = rf"{_ITEM}(minus|neg|incorrect)|(incorrect|wrong|unrewarded|negative){_ITEM}|"
WORSE += rf"(distract[oe]r|foil){_ITEM}?"
ERRORS = "(is|was)?(errors?|err|incorrect|wrong)"  # headings under which 1 is a wrong choice
FIELDS = {
    "agent": Field(
        "Subject",
        "Who made the choice. With none, the file is one subject's.",
        "(agent|subject|subj|sub|participant|animal|monkey|rat|mouse|bird|pigeon|child)"
        rf"{_NUMBER} (subject|participant)\w*id id|pid|sid|ppt|pp|vp",
        "name|runid "
        r"(?!trial|stim|item|session|block|row|event|pair|set|image|phase|exp|run|task|list|group)"
        r"\w{2,}id(?<!valid)",
    ),
    "phase": Field(
        "Phase",
        "The stage of the experiment, such as training or test.",
        r"phase phase\w+|\w+phase stage",
        "mode|condition|cond|blocktype|trialtype|sessiontype",
    ),
    "trial": Field(
        "Trial number",
        "Puts each subject's trials in order. With none, the order is the file's.",
        "trial(no|nr|num|number|index|n)?",
    ),
    "set": Field(
        "Board",
        "All the items in one cell, such as 5|6, D>E, B-D or BD.",
        r"set|board|pair|pairs \w+pair|pair\w+|choices|options|stimuli|items|problem|triad "
        "stimulus|stim|task|trialtype",
    ),
    "item_1": Field(
        "Left item",
        "The first item, where each has a column.",
        rf"\w*left\w* {_ITEM}[1al]|l{_ITEM}|first{_ITEM}?",
    ),
    "item_2": Field(
        "Right item",
        "The second item, where each has a column.",
        rf"\w*right\w* {_ITEM}[2br]|r{_ITEM}|second{_ITEM}?",
    ),
    "item_3": Field(
        "Third item",
        "The third item of a triad; empty on pairs.",
        rf"{_ITEM}[3c]|third{_ITEM}? {_ITEM}?(middle|mid|centre|center){_ITEM}?",
    ),
    "choice": Field(
        "Choice",
        "The item chosen, or its side. With none, it follows from “Correct”.",
        rf"choice (chosen|chose|selected|picked|choice){_ITEM}?|{_ITEM}(chosen|selected) "
        "response|resp|selection|pick",
        r"(?!\w*(corr|cresp|cor?ans|expected|target|allowed|prev|last|model))"
        r"(\w*(keys?|chose|select|press|resp|choice|clicked)\w*|answer|side)",
    ),
    "correct": Field(
        "Correct",
        "Whether the choice was right, as 1 and 0, true and false or the like.",
        "correct (is|was)correct|accuracy|acc|corr",
        r"(?!\w*(incorrect|correction|prev|last))\w*[ck]orre[ck]t\w*|\w+(corr|acc) "
        f"success|hit|result|outcome|score {ERRORS}",
    ),
    "rewarded": Field(
        "Rewarded",
        "Whether a reward followed, or its amount; empty where there was no feedback.",
        r"rewarded reward|rew|reinforced|reinforcement|reinforcer|reward(given|delivered)",
    ),
    "latency": Field(
        "Latency",
        "The time taken to choose, in any unit.",
        r"latency (latency|rt|reactiontime|responsetime)(ms|msec|s|sec|secs|seconds)? "
        r"(?!rew|reinf|collect|mag|food|feeder|tray|init|start)\w+latency|"
        r"\w*(resp|response|choice|key|mouse|stim|stimulus|target)\d*rt",
    ),
    "group": Field(
        "Group",
        "The group to which each subject belongs.",
        rf"(group|grp){_NUMBER} (exp|experiment|study){_NUMBER}",
        r"\w+group|condition|cond|treatment|counterbalanc\w+",
        rare=True,
    ),
    "session": Field(
        "Session",
        "The sitting in which each trial took place.",
        f"(session|sess|day){_NUMBER}",
        rare=True,
    ),
    "list": Field(
        "List",
        "Each value is a fresh set of items, even if the file calls them by the same ranks.",
        f"(stim|stimulus|item)?list{_NUMBER}",
        rare=True,
    ),
    "correction": Field(
        "Correction",
        "Marks trials that repeat an error. They teach a model, but are not scored.",
        r"(is)?(correction|repeat|retry|attempt|ct)(trial)?" + _NUMBER,
        rare=True,
    ),
    "answer": Field(
        "Right answer",
        "The right item, or its side.",
        r"\w*(correct|corr|cresp|corans|expected|target|rewarded)\w*|answer|rightone|splus|winner",
        rare=True,
    ),
    "feedback": Field(
        "Feedback shown",
        "Whether any feedback followed the choice.",
        r"(is|has|show|give|no)?(feedback|fb)(on|shown|given|trial|type|present)?",
        rare=True,
    ),
    "amount": Field(
        "Amount",
        "What the reward was worth, if the choice earned it.",
        "(reward)?(amount|magnitude|stake)|reward(size|value)",
        rare=True,
    ),
    "timeout": Field(
        "Timed out",
        "Marks trials on which no choice was made, which are left out.",
        "(trial|is)?(timeout|timedout|omission|omitted|missed|noresponse|aborted)",
        rare=True,
    ),
}
REPEATS = "repeats"  # in place of a column for “correction”: each board that repeats an error


def given_columns(sheet: Sheet, given: Mapping[str, str | None]) -> Columns:
    """The columns that the user named, as the sheet spells them, and those of our own tables."""
    for field in given:
        if field not in FIELDS:
            meant = next((name for name in FIELDS if headed([field], FIELDS[name].headings)), field)
            raise UserError(f"“{field}” is not a field. {suggest(meant, FIELDS)}")
    columns = {
        field: name if (field, name) == ("correction", REPEATS) else sheet.column_named(name)
        for field, name in given.items()
        if name
    }
    if "set" in columns and columns.keys() & ITEMS:
        raise UserError("Map either “set” or “item_1” and “item_2”, not both.")
    if sheet.is_ours:
        skipped = {*given, *(ITEMS if "set" in columns else ()), "answer", "feedback", "timeout"}
        columns |= {f: f for f in FIELDS if f in sheet.columns and f not in skipped}
    return columns


def check_codes(codes: Mapping[str, Sequence[str]]) -> None:
    for field, own in codes.items():
        if field not in ("choice", "correct", "rewarded", "phase") or len(own) < 2:
            raise UserError(
                "Codes are for “choice” (left to right), “correct” (right, then wrong), "
                "“rewarded” (yes, then no) or “phase” (first to last), as in choice=1,0."
            )


def has_board(columns: Mapping[str, str]) -> bool:
    return "set" in columns or {"item_1", "item_2"} <= columns.keys()


def is_plain(column: str, field: str) -> bool:
    """Whether a column's heading leaves little doubt that it holds this field."""
    return bool(headed([column], FIELDS[field].plain))


def headed(columns: Sequence[str], patterns: str) -> dict[str, int]:
    """The columns whose headings fit, the likeliest first, each with its pattern's rank."""
    found: dict[str, int] = {}
    for rank, pattern in enumerate(patterns.split()):
        for column in columns:
            if re.fullmatch(pattern, values.bare(column)):
                found.setdefault(column, rank)
    return found
