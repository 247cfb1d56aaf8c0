"""The arena ranks learners rightly, and explains itself to one that does not fit."""

import numpy as np
import pytest

import omdp_lib as om
from tests.book.labs import BOOK, read_cells


def test_the_standings_match_regrets_worked_by_hand():
    # Over 100 rounds the bridge earns 49.5 and the tunnel 50. The leader earns only its first 1/4.
    mine = {"Tunnel": om.Fixed([0, 1]), "Even": om.Fixed([0.5, 0.5])}
    table = om.race(mine, "Experts: alternating", T=100).panels[1]
    ends = {table.yticks[int(m["y"][0])]: m["x"][0] for m in table.marks if m["kind"] == "points"}
    by_hand = {"1. Tunnel": 0, "2. Even": 0.25, "2. Uniform": 0.25, "6. Follow the leader": 49.75}
    assert {name: ends[name] for name in by_hand} == pytest.approx(by_hand)


@pytest.mark.parametrize(
    ("problem", "note"),
    [("Bandit: drifting coins", "but not observation.rewards"), ("Episodes: the fork", "(5, 2)")],
)
def test_a_learner_that_does_not_fit_is_told_the_rules(problem, note):
    with pytest.raises(om.SettingError) as raised:
        om.race({"Mine": om.Hedge()}, problem, T=10)
    assert note in raised.value.__notes__[-1]


def test_a_misspelt_update_is_pointed_out():
    class Misspelt(om.Learner):
        def act(self):
            return [0.5, 0.5]

        def updat(self, observation):
            pass

    caption = om.race({"Deaf": Misspelt(), "Keen": om.FPL()}, "Experts: alternating", T=10).caption
    assert "Deaf has no method called update" in caption
    assert "Keen has no" not in caption


@pytest.mark.parametrize("problem", om.RACES)
def test_an_entrant_has_the_same_colour_in_every_race_and_no_rival_has_it(problem):
    class Mine(om.Learner):
        def start(self, task):
            self.law = np.full(task.shape, 1 / task.n_actions)

        def act(self):
            return self.law

    marks = om.race({"Mine": Mine(), "Other": Mine()}, problem, T=20, runs=1).panels[0].marks
    mine, other, *rivals = (mark["color"] for mark in marks)
    assert (mine, other) == ("indigo", "ink") and not {mine, other} & set(rivals)


def test_a_rivals_name_is_refused():
    with pytest.raises(ValueError, match="a rival has that name"):
        om.race({"Hedge": om.Uniform()}, "Experts: alternating")


def test_the_page_describes_every_race():
    text = "".join(cell.source for cell in read_cells(BOOK / "arena.ipynb"))
    assert [name for name in om.RACES if f"| {name} |" not in text] == []
