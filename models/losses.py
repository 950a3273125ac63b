"""Measures of error that more than one network trains on."""

from torch import Tensor


def length(vectors: Tensor, rounding: float) -> Tensor:
    """Along the last axis, and smooth within `rounding` of 0."""
    return (vectors.square().sum(-1) + rounding**2).sqrt()


def robust(vectors: Tensor, rounding: float, knee: float) -> Tensor:
    """Length up to about `knee`, and its logarithm beyond, so that bad labels pull little."""
    return knee * (length(vectors, rounding) / knee).log1p()
