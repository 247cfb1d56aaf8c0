"""Numbers as text, for labels and captions."""

from decimal import Decimal


def rounded(value: float, digits: int) -> str:
    """Return `value` to `digits` significant digits, written in full.

    What is below a billionth is taken for the rounding error of a sum that should be zero.

    >>> rounded(6789, 2), rounded(-0.000012345, 3), rounded(-2e-13, 4)
    ('6,800', '−0.0000123', '0')
    """
    return f"{Decimal(f'{round(value, 9) + 0.0:.{digits}g}'):,f}".replace("-", "−")
