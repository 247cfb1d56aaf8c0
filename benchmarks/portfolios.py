"""Time exponentiated gradient against universal-portfolios, and check that the two agree.

Both go from prices to every day's weights and the final wealth, with no fee. The peer gets an
environment of its own, with ``six``, which it imports but does not declare.
"""

import numpy as np

import omdp_lib as om
from benchmarks.peers import ask, peer_python
from benchmarks.timing import seconds, table

PEER = "universal-portfolios==0.4.17"
ETA = 0.05


def row(name: str, prices: np.ndarray) -> list[object]:
    """Time both on one market."""

    def ours() -> om.applications.PortfolioAccount:
        return om.applications.Portfolio(prices, fee=0).exponentiated_gradient(eta=ETA)

    python = peer_python(PEER, "six==1.17.0")
    theirs, account = ask(python, "portfolios_peer.py", prices=prices.tolist(), eta=ETA), ours()
    np.testing.assert_allclose(account.weights, theirs["weights"], rtol=1e-9)
    np.testing.assert_allclose(account.final, theirs["wealth"], rtol=1e-9)
    reference, time = 1e3 * theirs["seconds"], 1e3 * seconds(ours, 5)
    return [name, *account.weights.shape, reference, time, reference / time, float(account.final)]


def main() -> None:
    """Print the table."""
    nyse = om.data.nyse()
    walks = np.exp(np.random.default_rng(0).normal(0, 0.02, (1001, 300)).cumsum(0))
    rows = [
        row("NYSE", nyse.values),
        row("Iroquois and Kin Ark", np.column_stack([nyse["Iroquois"], nyse["Kin Ark"]])),
        row("random walks", walks),
    ]
    header = ["market", "days", "assets", "peer, ms", "ours, ms", "speed-up", "wealth of both"]
    table(f"Exponentiated gradient against {PEER}", header, rows)


if __name__ == "__main__":
    main()
