"""Bayesian linear regression for a handful of noisy rows, with exact leave-one-out residuals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edge.arrays import Floats

_INTERCEPT_SPREAD = 100.0


class Prior(NamedTuple):
    """The weights are `mean + spread @ z`, for a standard normal z."""

    mean: Floats
    spread: Floats
    log_odds: float = 0.0

    def widened(self, count: int, spread: float) -> "Prior":
        """With `count` more weights, each about 0."""
        rows, columns = self.spread.shape
        wide = np.zeros((rows + count, columns + count))
        wide[:rows, :columns], wide[rows:, columns:] = self.spread, spread * np.eye(count)
        return Prior(np.append(self.mean, np.zeros(count)).astype(float), wide, self.log_odds)


class Line(NamedTuple):
    weights: Floats
    intercept: float
    held_out: Floats
    """Each row's value as predicted from the other rows."""


def regress(rows: Floats, values: Floats, priors: Sequence[Prior], noises: Floats) -> Line:
    """Fit under each prior and level of noise, and average the fits by how well they explain the values."""
    centre = rows.mean(axis=0)
    centred, variances = rows - centre, noises[:, None] ** 2
    evidence, solutions, misses, evidence_without = [], [], [], []
    for prior in priors:
        design = np.column_stack([centred @ prior.spread, np.full(len(rows), _INTERCEPT_SPREAD)])
        rest = values - values.mean() - centred @ prior.mean
        u, singular, vt = np.linalg.svd(design, full_matrices=False)
        along, totals = rest @ u, singular**2 + variances
        # With K the covariance of the values: K⁻¹ rest, and the diagonal of K⁻¹, for each noise.
        explained = singular**2 / totals
        pulls = (rest - (explained * along) @ u.T) / variances
        precisions = (1 - explained @ (u * u).T) / variances
        log_determinant = np.log(totals / variances).sum(axis=1) + len(rows) * np.log(variances[:, 0])
        log_evidence = prior.log_odds - (pulls @ rest + log_determinant) / 2
        z = (along * singular / totals) @ vt
        evidence.append(log_evidence)
        solutions.append(np.column_stack([prior.mean + z[:, :-1] @ prior.spread.T, z[:, -1]]))
        misses.append(pulls / precisions)
        evidence_without.append(log_evidence[:, None] + (pulls**2 / precisions - np.log(precisions)) / 2)
    solution = _softmax(np.concatenate(evidence)) @ np.concatenate(solutions)
    miss = (_softmax(np.concatenate(evidence_without)) * np.concatenate(misses)).sum(axis=0)
    intercept = values.mean() + solution[-1] * _INTERCEPT_SPREAD - centre @ solution[:-1]
    return Line(solution[:-1], float(intercept), values - miss)


def _softmax(logs: Floats) -> Floats:
    odds = np.exp(logs - logs.max(axis=0))
    return np.asarray(odds / odds.sum(axis=0))
