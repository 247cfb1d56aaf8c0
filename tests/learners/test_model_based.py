"""UCBVI, optimistic policy optimisation and regularised value iteration, replayed with loops."""

from math import log

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import logsumexp

import omdp_lib as om

X, A, H, T, RUNS = 4, 3, 3, 25, 3
RNG = np.random.default_rng(0)
BASE = om.MDP(RNG.dirichlet(np.full(X, 0.4), (X, A)))
REWARDS = RNG.random((T, X, A))


def problems(feedback, transitions="unknown"):
    layered = om.instances.random_layered([1, 3, 2], A, concentration=0.5)
    return {
        "layered": om.Episodic(
            layered, np.random.default_rng(1).random((T, 6, A)), feedback, transitions
        ),
        "shared": om.FiniteHorizon(BASE, H, REWARDS, feedback, transitions),
        "random start": om.FiniteHorizon(BASE, H, REWARDS, feedback, transitions, [0.25] * 4),
        "continuing": om.Continuing(BASE, REWARDS, feedback, transitions),
    }


EPISODES = ["layered", "shared", "random start"]


class Replay:
    """The last run of a game, with a list of all that has been seen at each pair."""

    def __init__(self, learner, problem):
        self.problem, self.episodic = problem, problem.setting == "episodic"
        result = om.run(learner, problem, RUNS, record=["state", "action", "policy", "rewards"])
        self.history = {name: values[..., -1] for name, values in result.history.items()}
        self.original = getattr(problem.mdp, "states", np.arange(problem.n_states))
        layers = problem.mdp.layers if self.episodic else [slice(0, X)]
        self.lead = int(self.original[0] < 0)
        self.layers = [range(layer.start, layer.stop) for layer in layers[self.lead :]]
        self.visits, self.moves = {}, {}

    def see(self, t):
        xs, actions = (np.atleast_1d(self.history[name][t - 1]) for name in ("state", "action"))
        after = [*xs[1:], None] if self.episodic else self.history["state"][t : t + 1]
        for x, a, y in list(zip(xs, actions, after, strict=True))[self.lead :]:
            pair = self.original[x], a
            self.visits.setdefault(pair, []).append((t, self.history["rewards"][t - 1, x, a]))
            if y is not None:
                self.moves.setdefault(pair, []).append(self.original[y])

    def seen(self, x, a):
        """Return the rounds and rewards of the pair's visits, and its successors."""
        pair = self.original[x], a
        return np.reshape(self.visits.get(pair, []), (-1, 2)).T, self.moves.get(pair, [])

    def optimistic(self, x, a, v, t):
        if self.problem.transitions == "known":
            mdp = getattr(self.problem.mdp, "base", self.problem.mdp)
            if isinstance(mdp, om.MDP):
                return sum(mdp.P[self.original[x], a, y] * v[y] for y in v)
            k = next(k for k, layer in enumerate(self.layers) if x in layer)
            return mdp.P[k][x - self.layers[k].start, a] @ [v[y] for y in self.layers[k + 1]]
        iota, best = log(t + 2) / 4, max(v.values())
        values = np.array([best, *(v[y] for y in self.seen(x, a)[1])])
        weights = np.r_[iota, np.ones(len(values) - 1)]
        mean = np.average(values, weights=weights)
        variance = np.average((values - mean) ** 2, weights=weights)
        return min(best, mean + np.sqrt(variance * iota / weights.sum()) / 2)

    def check_plan(self, t, reward, choose, v):
        """Check the policy after round t. Return the values that a continuing problem keeps."""
        before = v
        for layer in reversed(self.layers):
            new = {}
            for x in layer:
                q = [reward(x, a) + (self.optimistic(x, a, v, t) if v else 0) for a in range(A)]
                p, new[self.original[x]] = choose(x, np.array(q))
                assert np.allclose(self.history["policy"][t, x], p, atol=1e-8)
            v = new
        return {} if self.episodic else {x: (v[x] + before[x]) / 2 for x in v}

    def bonus_values(self, x, k, v, r, level):
        q = np.full(A, float(len(self.layers) - k))
        for a, left in enumerate(q.copy()):
            (_, rewards), successors = self.seen(x, a)
            if N := len(successors if v else rewards):
                bonus = left * np.sqrt(level / (2 * N)) if level else N**-0.5 + left / N
                ahead = np.mean([v[y] for y in successors]) if v else 0
                q[a] = min(left, (rewards.mean() if r is None else r[x, a]) + ahead + 0.1 * bonus)
        return q


@pytest.mark.parametrize("transitions", ["known", "unknown"])
@pytest.mark.parametrize("kind", [*EPISODES, "continuing"])
def test_soft_value_iteration(kind, transitions):
    game = Replay(om.SoftVI(), problems("full", transitions)[kind])
    rewards, v = game.history["rewards"], {} if game.episodic else dict.fromkeys(range(X), 0)
    distinct = np.unique(game.original, return_index=True)[1][game.lead :]
    squares = rewards[0, distinct].var()
    for t in range(1, T):
        game.see(t)
        mean, theta = rewards[:t].mean(0), np.sqrt(squares) / t

        def choose(x, q, theta=theta):
            return np.exp(q / theta - logsumexp(q / theta)), theta * logsumexp(q / theta)

        v = game.check_plan(t, lambda x, a, mean=mean: mean[x, a], choose, v)
        squares += ((rewards[t] - mean)[distinct] ** 2).mean()


@pytest.mark.parametrize("transitions", ["known", "unknown"])
@pytest.mark.parametrize("kind", [*EPISODES, "continuing"])
def test_tsallis_value_iteration(kind, transitions):
    game = Replay(om.TsallisVI(), problems("bandit", transitions)[kind])
    v = {} if game.episodic else dict.fromkeys(range(X), 0)

    def reward(x, a):
        (s, r), _ = game.seen(x, a)
        return np.average(r, weights=s) if len(s) else 1

    for t in range(1, T):
        game.see(t)
        surprises = [(1, 1 / 2)]
        for s, r in (np.transpose(visits) for visits in game.visits.values()):
            later = [(now, paid) for now, paid in zip(s, r, strict=True) if now > s[0]]
            surprises += [(n, paid - np.average(r[s < n], weights=s[s < n])) for n, paid in later]
        weights, sizes = np.transpose(surprises)
        zeta = max(np.average(sizes**2, weights=weights) ** 0.5, 1 / 8)

        def choose(x, q, t=t, zeta=zeta):
            theta = zeta / np.sqrt(1 + sum(game.seen(x, a)[0][0].sum() for a in range(A)) / t)
            ends = q.max() + theta * np.array([0.9, A])
            p = (theta / (brentq(lambda z: ((theta / (z - q)) ** 2).sum() - 1, *ends) - q)) ** 2
            return p, p @ q + 2 * theta * (np.sqrt(p).sum() - 1)

        v = game.check_plan(t, reward, choose, v)


@pytest.mark.parametrize("bonus", ["simplified", "hoeffding"])
@pytest.mark.parametrize("kind", EPISODES)
def test_ucbvi(kind, bonus):
    problem = problems("bandit")[kind]
    game = Replay(om.UCBVI(bonus=bonus, width=0.1), problem)
    level = (bonus == "hoeffding") * log((max(problem.mdp.sizes) + 2) * problem.n_states * A * T**2)
    for t in range(1, T):
        game.see(t)
        v = {}
        for k, layer in reversed(list(enumerate(game.layers))):
            q = np.array([game.bonus_values(x, k, v, None, level) for x in layer])
            assert np.allclose(game.history["policy"][t, layer], om.leaders(q, axis=1))
            v = dict(zip(game.original[layer], q.max(1), strict=True))


@pytest.mark.parametrize("feedback", ["full", "bandit"])
@pytest.mark.parametrize("kind", EPISODES)
def test_optimistic_policy_optimisation(kind, feedback):
    game = Replay(om.OptimisticPO(eta=0.7, width=0.1), problems(feedback)[kind])
    for t in range(1, T):
        (now, after), v = game.history["policy"][t - 1 : t + 1], {}
        r = game.history["rewards"][t - 1] if feedback == "full" else None
        for k, layer in reversed(list(enumerate(game.layers))):
            q = np.array([game.bonus_values(x, k, v, r, 0) for x in layer])
            assert np.allclose(after[layer], om.softmax(np.log(now[layer]) + 0.7 * q, axis=1))
            v = dict(zip(game.original[layer], (now[layer] * q).sum(1), strict=True))
        game.see(t)


def test_ucbvi_states_its_bound_only_under_the_theorem():
    mdp, coins = om.instances.fork(), om.instances.fork_rewards(20)
    proved, random = om.UCBVI(bonus="hoeffding"), om.Episodic(mdp, coins, "bandit", "unknown")
    assert om.run(proved, random).bound > 0
    shared = om.FiniteHorizon(BASE, H, om.instances.iid(20, REWARDS[0]))
    others = [(om.UCBVI(), random), (om.UCBVI(bonus="hoeffding", width=0.5), random)]
    others += [(proved, om.Episodic(mdp, coins.sample())), (proved, shared)]
    assert [om.run(*game).bound for game in others] == [None] * 4


def test_the_counts_refuse_to_compile():
    pytest.importorskip("jax")
    with pytest.raises(om.CompileError, match=r"transition_counts\.py"):
        om.run(om.SoftVI(), problems("full")["layered"], backend="jax")
