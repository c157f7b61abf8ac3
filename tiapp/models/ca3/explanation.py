"""A trial in words."""

import numpy as np

from tiapp.models.base import Explanation, Moment
from tiapp.models.base.narration import figures, outcome, percent
from tiapp.models.ca3.decoding import goal_size, rival_evidence, strength
from tiapp.models.ca3.spikes import OUTCOMES, imagined_items
from tiapp.models.ca3.state import Network
from tiapp.words import board_label, listed


def explain(moment: Moment) -> Explanation:
    if moment.after.by_forecast:
        test, choice = _describe_imagining(moment), _describe_forecast_choice(moment)
    else:
        test, choice = _describe_test(moment), _describe_decoding(moment)
    if moment.overruled:
        choice += f" It was made to take {moment.name_at(moment.position)}."
    return Explanation(test, choice, _describe_learning(moment))


def signed_forecasts(moment: Moment) -> dict[int, str]:
    """Each different item's forecast, such as “+0.120”."""
    items = list(imagined_items(moment))
    texts = figures(*moment.after.evidence[items])
    return {
        item: text if text.startswith("−") else f"+{text}"
        for item, text in zip(items, texts, strict=True)
    }


def steps_read(net: Network) -> str:
    last = len(net.tested) - 1
    return f"step {last}" if net.read_from == last else f"steps {net.read_from}–{last}"


def _describe_imagining(moment: Moment) -> str:
    shown = listed([moment.names[item] for item in moment.board])
    forecasts = listed(
        [f"{text} for {moment.names[item]}" for item, text in signed_forecasts(moment).items()]
    )
    return (
        f"The network saw {shown}, and imagined taking each. On a scale from −1 (no reward) to +1 "
        f"(reward), it forecast {forecasts}."
    )


def _describe_forecast_choice(moment: Moment) -> str:
    net, chosen = moment.after, moment.board[moment.intended]
    name, top = moment.names[chosen], max(net.evidence[item] for item in moment.board)
    best = [item for item in imagined_items(moment) if net.evidence[item] == top]
    leaders = listed([moment.names[item] for item in best])
    chance = percent(sum(net.shares[at] for at, item in enumerate(moment.board) if item == chosen))
    if chosen not in best:
        return (
            f"{leaders} had the best forecast, but noise overturned it: the network chose {name}, "
            f"which had a chance of {chance}."
        )
    if len(best) > 1:
        return f"The forecasts for {leaders} tied, so it guessed {name}."
    odds = f" With noise, the chance of that was {chance}." if net.noise else ""
    return f"{name} had the best forecast, so it chose {name}.{odds}"


def _describe_test(moment: Moment) -> str:
    net = moment.after
    shown = listed([moment.names[item] for item in moment.board])
    goal = f"{goal_size(net)} of the {net.outcome_code} neurons of the + code on as its goal"
    return (
        f"The network was shown {shown}, with {goal if goal_size(net) else 'no goal cue'}, and "
        f"then ran on. {net.test_activity:.1%} of its neurons fired on an average step."
    )


def _describe_decoding(moment: Moment) -> str:
    net, chosen = moment.after, moment.board[moment.intended]
    items = list(dict.fromkeys((chosen, *moment.board)))
    cosines = listed(
        [
            f"{cosine} with “take {moment.names[item]}”"
            for item, cosine in zip(items, figures(*net.evidence[items]), strict=True)
        ]
    )
    lead = strength(net.evidence[chosen], rival_evidence(net, moment.board, chosen))
    name = moment.names[chosen]
    verdict = f"so it chose {name}, with strength {lead:.2f}" if lead else f"so it guessed {name}"
    return f"On {steps_read(net)} its firing had a cosine of {cosines}, {verdict}."


def _describe_learning(moment: Moment) -> str:
    if moment.rewarded is None:
        return "This was a probe, so no synapse changed."
    net = moment.after
    board = board_label(moment.names, sorted(moment.board))
    sequence = f"{board} → take {moment.name_at(moment.position)} → {OUTCOMES[moment.rewarded]}"
    change = (
        f"The {np.count_nonzero(net.trained[1:].any(axis=0)):,} neurons that fired strengthened "
        "their inputs from those that had just fired, and weakened the rest."
        if net.mu
        else "With a learning rate of 0, no synapse between its neurons changed."
    )
    return f"{outcome(moment)}. It was trained on the sequence {sequence}. {change}"
