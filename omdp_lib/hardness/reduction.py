"""From a path learner to a parity learner, and from a parity learner to the secret."""

import copy

import numpy as np
from numpy.typing import ArrayLike

from omdp_lib.core import validate
from omdp_lib.core.types import Array, IntArray
from omdp_lib.game.engine import run
from omdp_lib.game.engine.players import bound_of, require_learner
from omdp_lib.game.problem import check_laws
from omdp_lib.game.protocol import Bound, Observation, Task
from omdp_lib.hardness.graphs import occupancy, walk
from omdp_lib.hardness.parities import as_bits
from omdp_lib.hardness.parity_game import Parity, ParityLearner
from omdp_lib.hardness.path_game import PathLearner, Rewired
from omdp_lib.hardness.shown import ShownTask
from omdp_lib.models.layered import LayeredMDP


def parity_graph(example: IntArray) -> IntArray:
    """Return ``graph[x, a]``, in which action 1 changes rails wherever the example has a 1.

    State 0 is the start, and state ``2 * i - 1 + b`` is rail b after i bits.
    """
    n = len(example)
    x = np.arange(2 * n - 1)[:, None]
    i, b = (x + 1) // 2, (x + 1) % 2 * (x > 0)
    rail = b ^ (np.array([0, 1]) & example[i])
    return np.vstack([2 * i + 1 + rail, np.full((2, 2), 2 * n + 1)])


def parity_rewards(n: int, label: int) -> Array:
    """Return ``rewards[x, a]``: 1 for leaving the last layer on the label's rail, else 0."""
    rewards = np.zeros((2 * n + 1, 2))
    rewards[2 * n - 1 + label] = 1
    return rewards


def as_paths(examples: ArrayLike, labels: ArrayLike) -> Rewired:
    """Return the path problem that a path learner meets inside `Reduction`.

    >>> as_paths([[1, 0]], [1]).graphs[0].tolist()
    [[1, 2], [3, 3], [4, 4], [5, 5], [5, 5]]
    """
    z = as_bits("examples", examples, t=None, i=None)
    y, n = as_bits("labels", labels, t=len(z)), z.shape[1]
    graphs, rewards = [parity_graph(each) for each in z], [parity_rewards(n, each) for each in y]
    return Rewired([1] + [2] * n, graphs, np.array(rewards))


def average_graph(n: int) -> LayeredMDP:
    """Return the MDP that the graphs of uniform examples of `n` bits make on average.

    >>> average_graph(1).P[0].tolist()
    [[[1.0, 0.0], [0.5, 0.5]]]
    """
    rails = np.stack([np.eye(2), np.full((2, 2), 0.5)], axis=1)
    return LayeredMDP([rails[:1], *[rails] * (validate.count("n", n) - 1), np.ones((2, 2, 1))])


class Reduction(ParityLearner):
    """Turn any path learner into a parity learner whose regret is no larger.

    It draws each example as a graph, and predicts the rail on which the path learner ends.

    References
    ----------
    Abbasi-Yadkori, Bartlett, Kanade, Seldin and Szepesvári, Online learning in Markov decision
    processes with adversarially chosen transition probability distributions, NIPS 2013.

    Examples
    --------
    >>> import omdp_lib as om
    >>> examples, labels, _ = om.hardness.noisy_parity(3, 200)
    >>> walker = om.hardness.OverPolicies(om.Hedge())
    >>> predicted = om.run(Reduction(walker), Parity(examples, labels))
    >>> walked = om.run(walker, as_paths(examples, labels))
    >>> np.allclose(predicted.reward, walked.reward)
    True
    """

    def __init__(self, learner: PathLearner) -> None:
        if not isinstance(require_learner("learner", learner), PathLearner):
            raise ValueError(
                f"learner is {learner.name}, but it must be a PathLearner; "
                "om.hardness.Blindfolded makes one from a learner for episodic problems"
            )
        self.learner = learner
        self.name, self.color = f"Reduction({learner.name})", learner.color

    def begin(self, task: ShownTask) -> None:
        paths = as_paths([task.shown], [0])
        self.task = paths.task(task.runs, task.rng).replace(T=task.T)
        self.withheld, self.t = paths.withheld, 0
        self.walker = copy.deepcopy(self.learner)
        self.walker.start(self.task)

    def predict(self, example: IntArray) -> Array:
        self.graph = parity_graph(example)
        self.policy = self.walker.policy_for(self.graph)
        return self._expected(parity_rewards(len(example), label=1))

    def learn(self, example: IntArray, label: int) -> None:
        self.walker.learn(self._episode(parity_rewards(len(example), label)))

    def bound(self, task: Task) -> Bound | None:
        return bound_of(self.walker, self.task)

    def _expected(self, rewards: Array) -> Array:
        """Return each run's expected total: the probability of collecting the one reward."""
        policy = self.policy[:, :, None]
        check_laws(self.walker.name, policy, self.t)
        omega = occupancy(self.task.layers, self.graph[..., None], policy)[:, :, 0]
        return np.minimum(np.tensordot(rewards, omega), 1)  # rounding may pass 1

    def _episode(self, rewards: Array) -> Observation:
        """Return what the path learner sees after a walk by its policy."""
        self.t += 1
        shown = rewards[..., None].repeat(self.runs, -1)
        u = self.task.rng.random((len(self.task.layers), self.runs))
        outcome = walk(self.graph, self.policy, shown, u)
        return Observation(
            outcome | {"t": self.t, "policy": self.policy, "rewards": shown}, self.withheld
        )


def recover(
    learner: ParityLearner, examples: ArrayLike, labels: ArrayLike, votes: int = 15, seed: int = 0
) -> IntArray:
    """Train a parity learner, and read the secret subset off its predictions.

    Bit i is in the subset if flipping it in a uniform example changes the prediction. That is
    asked of `votes` examples, and the majority decides; a tie leaves the bit out.

    >>> import omdp_lib as om
    >>> examples, labels, secret = om.hardness.noisy_parity(8, 500)
    >>> found = recover(om.hardness.OverParities(om.Hedge()), examples, labels)
    >>> bool((found == secret).all())
    True
    """
    if not isinstance(require_learner("learner", learner), ParityLearner):
        raise ValueError(f"learner is {learner.name}, but it must be a ParityLearner")
    z, votes = as_bits("examples", examples, t=None, i=None), validate.count("votes", votes)
    n = z.shape[1]
    trained = run(learner, Parity(z, labels, rival=np.zeros(n)), seed=seed).learner
    assert isinstance(trained, ParityLearner)
    rng = np.random.default_rng([seed, n])  # apart from the stream that drew the examples
    flips, changed = np.eye(n + 1, n, dtype=np.int64), np.zeros(n)
    for _ in range(votes):
        probes = rng.integers(2, size=n) ^ flips  # the last row flips nothing
        answers = rng.random(n + 1) < np.ravel([trained.predict(probe) for probe in probes])
        changed += answers[:-1] != answers[-1]
    return (changed > votes / 2).astype(np.int64)
