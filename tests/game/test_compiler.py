"""A reader's numpy, compiled: it gives numpy's game, or is refused with the line at fault."""

import math
import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse, special

import omdp_lib as om

jax = pytest.importorskip("jax")

RNG = np.random.default_rng(0)
BANDIT = om.Experts(om.instances.coins(60, 4), "bandit")
MATRIX = RNG.normal(size=(4, 4))


class Scores(om.Learner):
    """Plays the softmax of scores `G[a, run]`, which `rule` changes after each round."""

    batched = True

    def __init__(self, rule):
        self.rule = rule

    def start(self, task):
        self.G, self.runs = np.zeros((task.n_actions, task.runs)), np.arange(task.runs)
        self.matrix, self.count, self.queue = MATRIX.copy(), 0, []

    def act(self):
        return om.softmax(self.G)

    def update(self, observation):
        self.rule(self, observation)


def agree(learner, problem, runs=3):
    plain, compiled = (
        om.run(learner, problem, runs, record=["action", "policy"], backend=backend)
        for backend in ("numpy", "jax")
    )
    np.testing.assert_array_equal(compiled.history["action"], plain.history["action"])
    np.testing.assert_allclose(compiled.history["policy"], plain.history["policy"], atol=1e-9)
    np.testing.assert_allclose(compiled.regret, plain.regret, atol=1e-7)
    return plain, compiled


def in_place(self, seen):
    self.G[seen.action, self.runs] += seen.reward
    self.G *= 0.9
    self.G[0] = self.G[0] - 0.1
    self.G[1:3, ::2] = self.G[2:, ::2]


def by_masks_and_rounds(self, seen):
    np.add.at(self.G, (seen.action, self.runs), seen.reward)
    self.G[self.G > 2] = 0.5
    self.G[seen.t % 4] = self.G.mean(0)
    self.count += 1
    self.G = self.G + np.log(self.count) * om.one_hot(seen.action, 4) / 9


def by_linear_algebra(self, seen):
    played = om.one_hot(seen.action, 4) * seen.reward
    systems = self.matrix[::-1] * (1 - np.eye(4)) + 0.1 * played.T[:, :, None]  # needs pivoting
    solved = np.linalg.solve(systems, played.T[..., None])[..., 0].T
    self.G = np.tanh(self.matrix @ self.G / 4 + np.cumsum(solved, 0))


def by_iterating(self, seen):
    start = (1 + self.G**2 + om.one_hot(seen.action, 4),)
    (self.G,) = om.until(lambda s: (s[0] < 1.1).all(), lambda s: (np.sqrt(s[0]),), start, 30)


@pytest.mark.parametrize("rule", [in_place, by_masks_and_rounds, by_linear_algebra, by_iterating])
def test_plain_numpy_compiles_and_the_learner_ends_as_it_would(rule):
    plain, compiled = agree(Scores(rule), BANDIT)
    assert type(compiled.learner.G) is np.ndarray and type(compiled.learner.count) is int
    assert compiled.learner.count == plain.learner.count
    np.testing.assert_allclose(compiled.learner.G, plain.learner.G, atol=1e-9)


def branches(self, seen):
    if seen.t % 2:
        self.G = self.G + 1


def uses_math(self, seen):
    self.G = self.G + math.log(seen.t)


def uses_scipy(self, seen):
    self.G = special.logsumexp(self.G + seen.reward, axis=0) + self.G


def fills_an_array(self, seen):
    gains = np.zeros(self.G.shape)
    gains[seen.action, self.runs] = seen.reward


def writes_through_a_view(self, seen):
    row = self.G[0]
    row += seen.reward


def queues(self, seen):
    self.queue.append(seen.reward)


@pytest.mark.parametrize(
    ("rule", "line"),
    [
        (branches, "if seen.t % 2"),
        (uses_math, "math.log(seen.t)"),
        (uses_scipy, "special.logsumexp"),
        (fills_an_array, "gains[seen.action, self.runs]"),
        (writes_through_a_view, "row += seen.reward"),
        (queues, "self.queue.append"),
    ],
)
def test_what_cannot_be_compiled_is_refused_with_its_line(rule, line):
    om.run(Scores(rule), BANDIT, 3)
    with pytest.raises(om.CompileError, match=rf"{rule.__name__}\(\), line \d+ of test_") as caught:
        om.run(Scores(rule), BANDIT, 3, backend="jax")
    assert line in str(caught.value)


def test_state_that_a_trace_cannot_see_is_found_out():
    def unseeded(self, seen):
        self.G = self.G + np.random.default_rng().random(self.G.shape)

    def grows(self, seen):
        self.matrix = np.append(self.matrix, seen.reward)

    with pytest.raises(om.CompileError, match="another"):
        om.run(Scores(unseeded), BANDIT, 3, backend="jax")
    with pytest.raises(om.CompileError, match=r"learner\.matrix from float64 of shape"):
        om.run(Scores(grows), BANDIT, 3, backend="jax")


def test_a_fault_in_a_late_round_gets_numpys_error():
    def spoils(self, seen):
        self.G = np.where(seen.t == 40, np.nan, self.G)

    errors = []
    for backend in ("numpy", "jax"):
        with pytest.raises(ValueError, match="nan") as caught:
            om.run(Scores(spoils), BANDIT, 3, backend=backend)
        errors.append(str(caught.value))
    assert errors[0] == errors[1]


def test_a_learner_for_one_run_compiles():
    class Greedy(om.Learner):
        def start(self, task):
            self.sums, self.plays = np.ones(task.n_actions), np.ones(task.n_actions)

        def act(self):
            return 0.9 * om.leaders(self.sums / self.plays) + 0.1 / len(self.plays)

        def update(self, observation):
            self.sums[observation.action] += observation.reward
            self.plays[observation.action] += 1

    agree(Greedy(), BANDIT, 2)
    with pytest.raises(om.CompileError, match="batched = False"):
        om.run(Greedy(), BANDIT, 17, backend="jax")


def test_many_blocks_and_a_short_last_one():
    agree(om.Exp3(), om.Experts(om.instances.coins(2500, 20), "bandit"), 2)


@pytest.mark.parametrize("stored", [np.asarray, lambda P: sparse.csr_array(P.reshape(-1, 70))])
def test_an_mdp_that_is_solved_by_iteration(stored):
    mdp = om.MDP(stored(np.random.default_rng(0).dirichlet(np.ones(70), (70, 2))))
    rewards, rivals = om.instances.drifting(30, (70, 2)), [np.zeros(70, int)]
    agree(om.MDPE(eta=0.5), om.Continuing(mdp, rewards, policies=rivals), 2)


@pytest.mark.parametrize(
    ("problem", "complaint"),
    [
        (om.Experts(om.instances.punisher(30)), "Adaptive"),
        (om.delayed(BANDIT, 1), "deque"),
    ],
)
def test_a_problem_that_needs_python_in_every_round_is_refused(problem, complaint):
    with pytest.raises(om.CompileError, match=complaint):
        om.run(om.Exp3(), problem, backend="jax")


def test_numpy_is_the_default_and_jax_keeps_its_own_precision():
    program = (
        "import sys, omdp_lib as om; om.run(om.Hedge(), om.Experts([[1, 0]]))\n"
        "assert 'jax' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
    om.run(om.Exp3(), BANDIT, backend="jax")
    assert jax.numpy.ones(1).dtype == np.float32
