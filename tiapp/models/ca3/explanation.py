"""A trial in words."""

import numpy as np

from tiapp.models.base import Explanation, Moment
from tiapp.models.base.narration import figures
from tiapp.models.ca3.decoding import goal_size, rival_evidence, strength
from tiapp.models.ca3.spikes import OUTCOMES
from tiapp.models.ca3.state import Network
from tiapp.words import board_label, listed


def explain(moment: Moment) -> Explanation:
    return Explanation(_describe_test(moment), _describe_choice(moment), _describe_learning(moment))


def steps_read(net: Network) -> str:
    last = len(net.tested) - 1
    return f"step {last}" if net.read_from == last else f"steps {net.read_from}–{last}"


def _describe_test(moment: Moment) -> str:
    net = moment.after
    shown = listed([moment.names[item] for item in moment.board])
    goal = f"{goal_size(net)} of the {net.outcome_code} neurons of the + code on as its goal"
    return (
        f"The network was shown {shown}, with {goal if goal_size(net) else 'no goal cue'}, and "
        f"then ran on. {net.test_activity:.1%} of its neurons fired on an average step."
    )


def _describe_choice(moment: Moment) -> str:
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
    text = f"On {steps_read(net)} its firing had a cosine of {cosines}, {verdict}."
    if moment.board[moment.position] != chosen:
        text += f" It was made to take {moment.name_at(moment.position)}."
    return text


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
    outcome = "Rewarded" if moment.rewarded else "Not rewarded"
    return f"{outcome}. It was trained on the sequence {sequence}. {change}"
