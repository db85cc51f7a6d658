"""Whether a figure is more than chance, given how few records there are and how old."""

from math import exp, lgamma, log, sqrt

ALPHA = 0.001
"""Rates are tested at about twice their usual value, so real false alarms are far rarer."""
DEVIATIONS = 4


def surprising(count: int, among: int, rate: float, alpha: float = ALPHA) -> bool:
    """Whether so many are too many, if each of `among` has this chance."""
    if count <= among * rate or rate >= 1:
        return False
    ways = lgamma(among + 1) - lgamma(count + 1) - lgamma(among - count + 1)
    term = exp(ways + count * log(rate) + (among - count) * log(1 - rate))
    tail = 0.0
    for k in range(count, among + 1):
        tail += term
        if tail > alpha or term <= tail * 1e-9:
            break
        term *= (among - k) / (k + 1) * rate / (1 - rate)
    return tail <= alpha


def compounded(rate: float, times: float) -> float:
    """The chance that something with this chance in one period happens in so many."""
    return float(1 - (1 - rate) ** times)


def margin(variance: float, renewed: float) -> float:
    """How far two readings of one total may lie apart, if this share of it was drawn anew."""
    return DEVIATIONS * sqrt(2 * variance * renewed)
