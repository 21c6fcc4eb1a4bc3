"""A single number that remembers what it measured."""

from html import escape
from typing import Self


class Measure(float):
    """A float. A notebook also shows its unit and what it measured."""

    __slots__ = ("caption",)
    caption: str

    def __new__(cls, value: float, caption: str = "") -> Self:
        """`caption` follows the number, as in `" bits: entropy of play"`."""
        measure = super().__new__(cls, value)
        measure.caption = caption
        return measure

    def _repr_html_(self) -> str:
        number = f"{self:.3g}" if 0 < abs(self) < 0.001 else f"{self:.4f}"
        plain = "tex2jax_ignore mathjax_ignore"  # or a name with two $ is typeset
        return f'<span class="{plain}"><b>{number}</b>{escape(self.caption)}</span>'
