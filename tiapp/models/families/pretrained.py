"""What the models of an already trained subject share."""

from tiapp.models.base import Moment

UNCHANGED = "This model is given its knowledge and does not learn, so nothing changed."


def describe_forcing(moment: Moment) -> str:
    """A further sentence, if the subject was not allowed its own choice."""
    taken = moment.names[moment.choice]
    return f" It was then made to take {taken} instead." if moment.overruled else ""
