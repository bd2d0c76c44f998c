"""The logits of K options, as K - 1 free numbers. With two options, the one number is the log odds."""

from dataclasses import dataclass

import numpy as np

from manyfolk.core.arrays import Floats


@dataclass(frozen=True)
class Contrasts:
    """A basis for the logits of an item's options, with a prior variance for each of its directions."""

    basis: Floats
    """[option, contrast]: the logits that one unit of each contrast stands for."""
    spreads: Floats
    """How much people are expected to differ in each contrast, as a variance."""

    @classmethod
    def of(cls, options: int, ordered: bool) -> "Contrasts":
        """Orthogonal polynomial contrasts for this many options."""
        polynomials, _ = np.linalg.qr(np.polynomial.chebyshev.chebvander(np.linspace(1, -1, options), options - 1))
        degrees = np.arange(1, options)
        # On a scale, people differ mostly in which end they lean to, and less in each finer wiggle.
        spreads = (options - 1) / degrees**2.5 if ordered else np.ones(options - 1)
        return cls(polynomials[:, 1:] * np.sign(polynomials[0, 1:]) / np.sqrt(2), spreads)

    def of_logits(self, logits: Floats) -> Floats:
        """Turns logits, [..., option], into contrasts, [..., contrast]."""
        return logits @ np.linalg.pinv(self.basis).T.astype(logits.dtype)

    def decoupled(self, shares: Floats) -> "Contrasts":
        """The same prior, in contrasts that answers with these shares measure independently, the best measured first.

        A fit can then treat the contrasts nearly one by one, so that its time grows only in step with the options.
        """
        scaled = self.basis * np.sqrt(self.spreads)
        _, rotation = np.linalg.eigh(scaled.T @ (np.diag(shares) - np.outer(shares, shares)) @ scaled)
        rotated = scaled @ rotation[:, ::-1]
        spreads = 2 * np.square(rotated).sum(axis=0)
        return Contrasts(rotated * np.where(rotated[0] < 0, -1, 1) / np.sqrt(spreads), spreads)
