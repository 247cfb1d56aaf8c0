"""The modified shrinking dartboard coder of György and Neu (2014)."""

import math

import numpy as np

from omdp_lib.coding.channel import Channel
from omdp_lib.coding.checks import Symbols
from omdp_lib.coding.plan import Plan
from omdp_lib.coding.pool import Pool
from omdp_lib.coding.scheme import Scheme, Sent
from omdp_lib.core.types import Array
from omdp_lib.learners.switching.dartboard import keep_probability


def dartboard_plan(
    pool: Pool, plan: Plan, start: int, eta_1: float, rng: np.random.Generator
) -> Plan:
    """Extend `plan` from step `start` by the shrinking dartboard at the rates eta_1 / sqrt(t)."""
    coins, draws = rng.spawn(2)
    u = coins.random(len(pool.signal) - start - 1)
    eta = eta_1 / np.sqrt(np.arange(1.0, len(u) + 2))
    seen, tally = start, pool.tally(slice(0, 0))
    code = pool.draw(tally, eta_1, draws)
    plan.use(code, start)
    # Most rounds keep the code even with the worst loss and total. Only the others need a look.
    least = keep_probability(1, np.arange(len(u)), eta[:-1], eta[1:])
    for t in np.flatnonzero(u >= least).tolist():  # t rounds have gone before
        now = start + t + 1
        tally, seen = tally + pool.tally(slice(seen, now)), now
        loss = pool.total(code, pool.tally(slice(now - 1, now)))
        G = t - (pool.total(code, tally) - loss)
        if u[t] >= keep_probability(loss, G, eta[t], eta[t + 1]):
            code = pool.draw(tally, eta[t + 1], draws)  # it may be too large for numpy's integers
        plan.use(code, now)
    return plan


class Dartboard(Scheme):
    """Follow the shrinking dartboard, and announce each switch with whole symbols."""

    color = "purple"

    def __init__(self, pool: Pool, T: int) -> None:
        super().__init__(pool, T)
        self.channel = Channel(pool, T, base=pool.levels)

    def rate(self, scale: float) -> float:
        """Return the first learning rate."""
        return scale * math.sqrt(math.log(self.pool.size) / (2 * self.channel.c + 0.25))

    def plan_bound(self, scale: float) -> float:
        """Return a bound on the expected regret of the plan, with c charged for each switch."""
        root = math.sqrt((2 * self.channel.c + 0.25) * self.T * math.log(self.pool.size))
        return (scale + 1 / scale) * root

    def bound(self, scale: float) -> float:
        return self.plan_bound(scale) + 2 * self.channel.c

    def plan(self, rng: np.random.Generator, scale: float) -> Plan:
        """Choose the codes for the loaded signal."""
        return dartboard_plan(self.pool, Plan(), 0, self.rate(scale), rng)

    def send(self, signal: Array, rng: np.random.Generator, scale: float) -> Sent:
        self.pool.load(signal)
        marker = rng.integers(self.channel.base, size=self.channel.h, dtype=np.uint8)
        return self.channel.send(self.plan(rng, scale), marker.tobytes())

    def receive(self, symbols: Symbols) -> Array:
        return self.channel.receive(symbols)
