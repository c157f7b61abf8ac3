"""The census of rule stacks. Triads tell stacks apart only by their first three rules."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from tiapp.analysis.effects.counts import Tally
from tiapp.analysis.effects.findings import NotApplicable, Options, Scores
from tiapp.analysis.effects.orders import ranked_names, read_chains
from tiapp.analysis.effects.overlays import published_stacks, with_names

_COMMONEST = 8


def census(tally: Tally, options: Options) -> Scores:
    """The stacks at the end of the run or, if phases are named, at the end of the last of them."""
    if "stack" not in tally.agents or not tally.agents["stack"].count():
        raise NotApplicable("Only a model made of rules, such as two-tier, has a rule stack.")
    table, agent, phase = tally.agents, np.arange(len(tally.agents)), None
    if options.phases and tally.ends is not None:
        phase = options.phases[-1]
        table = tally.ends[tally.ends["phase"] == phase].drop_duplicates("agent")
        agent = table["agent"].to_numpy()
    stack, stacks = pd.factorize(table["stack"])
    ruled = stack >= 0
    agent, solved = agent[ruled], table["solved"].to_numpy(np.int8, na_value=0)[ruled] == 1
    naming, namings = _namings(tally, agent, phase)
    codes, kinds = pd.factorize(stack[ruled] * len(namings) + naming)
    heads = _heads(stacks.tolist(), namings, kinds.tolist())
    counts: Counter[str] = Counter()
    for head, count in zip(heads, np.bincount(codes[solved], minlength=len(heads)), strict=True):
        counts[head] += count
    correct = +counts
    ranks = published_stacks(tally) or [head for head, _ in correct.most_common(_COMMONEST)]
    level = np.array([ranks.index(h) if h in ranks else len(ranks) for h in heads], int)[codes]
    rest = ["Other correct", "Not solved"] if set(correct) - set(ranks) else ["Not solved"]
    levels = [with_names(head, namings[0]) for head in ranks] if len(namings) == 1 else ranks
    level[~solved] = len(ranks) + len(rest) - 1
    values = np.full((len(tally.agents), len(ranks) + len(rest)), np.nan)
    values[agent] = 100 * (level[:, None] == np.arange(values.shape[1]))
    when = f"At the end of {phase or 'the run'}."
    return Scores([*levels, *rest], values, remark=when, ranks=[*ranks, *rest] if ranks else None)


def _namings(
    tally: Tally, agents: np.ndarray, phase: str | None
) -> tuple[np.ndarray, list[tuple[str, ...]]]:
    """Each agent's index among the lists of items by rank, as its run or this phase ended."""
    timelines, text = tally.timelines, np.full(len(tally.agents), -1)
    if timelines.has("series"):
        segments = timelines.segments
        text[segments["agent"]] = segments["series"]  # the last is the one that stays
        if phase in tally.outcomes.phase_names:
            segments = segments[segments["phase"] == tally.outcomes.phase_names.index(phase)]
            text[segments["agent"]] = segments["series"]
    index, used = pd.factorize(text[agents])
    texts = [timelines.texts[number] if number >= 0 else "" for number in used] or [""]
    return index, [ranked_names(chains) for chains in read_chains(texts, tally.series)]


def _heads(
    stacks: Sequence[str], namings: Sequence[tuple[str, ...]], kinds: Sequence[int]
) -> list[str]:
    """The first three rules by rank, as in “s(#1)a(#5)s(#2)”, of each stack under a naming."""
    items = sorted({name for naming in namings for name in naming}, key=len, reverse=True)
    rule = re.compile(rf"([sa?])\(({'|'.join(map(re.escape, items))}|.*?)\)")
    rules = [rule.findall(stack)[:3] for stack in stacks]
    heads = []
    for kind in kinds:
        own, names = rules[kind // len(namings)], namings[kind % len(namings)]
        ranks = (f"#{names.index(item) + 1}" if item in names else "unranked" for _, item in own)
        heads.append("".join(f"{a}({rank})" for (a, _), rank in zip(own, ranks, strict=True)))
    return heads
