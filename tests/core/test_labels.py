"""Wherever a DataFrame or a Series is read by position, its labels must agree with that."""

import numpy as np
import pandas as pd
import pytest

import omdp_lib as om
from omdp_lib.core import validate

DAYS = pd.date_range("2024-01-01", periods=3)
REWARDS = pd.DataFrame({"right": [0.1, 0.2, 0.3], "left": [0.9, 0.5, 0.4]}, DAYS)
P = pd.DataFrame([[0.9, 0.1], [0.5, 0.5]], ["sun", "rain"], ["sun", "rain"])


@pytest.mark.parametrize(
    "frame", [REWARDS, REWARDS > 0.3, REWARDS.set_axis([1, 2, 5]), REWARDS["left"], P]
)
def test_labels_that_agree_with_positions_pass(frame):
    np.testing.assert_array_equal(validate.floats("x", frame), frame.to_numpy())


def test_named_states_keep_their_order():
    for frame in (P, P.reset_index(drop=True)):
        assert om.Chain(frame).stationary() == pytest.approx([5 / 6, 1 / 6])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: om.Experts(REWARDS[::-1]), r"out of order: call \.sort_index\(\)"),
        (lambda: om.Experts(REWARDS.set_axis(DAYS.astype(str))[::-1]), "out of order"),
        (lambda: om.Experts(REWARDS.set_axis([1, 0], axis=1)), r"sort_index\(axis=1\)"),
        (lambda: om.Experts(REWARDS.assign(time=[0, 0.5, 1])), r"drop\(columns='time'\)"),
        (lambda: om.Experts(REWARDS.assign(holiday=True)), "'holiday' of True and False"),
        (lambda: om.Chain(P[["rain", "sun"]]), "rows .* but the columns"),
        (lambda: om.Chain(P.set_axis([0, 1]).set_axis([1, 2], axis=1)), "but the columns"),
        (lambda: om.MDP([P, P.iloc[::-1, ::-1]]), r"P\[1\] has the columns"),
        (lambda: om.Fixed(pd.Series({"left": 0.9, "right": 0.1})), "no names to match"),
        (lambda: om.coding.checks.samples(REWARDS["left"][::-1]), "out of order"),
    ],
)
def test_labels_that_disagree_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
