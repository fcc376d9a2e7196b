"""The definitions of docs/methods.md in dense doubles, as a second opinion on small inputs."""
from types import SimpleNamespace

import numpy as np


def standardise(dosages, scale="binomial"):
    """z for the markers that vary, with 0 for a missing call."""
    called = np.ma.masked_invalid(dosages)
    called = called[:, (called.ptp(axis=0) > 0).filled(False)]
    mean = called.mean(axis=0).data
    centred = (called - mean).filled(0)
    if scale == "sd":
        return centred / np.sqrt((centred ** 2).sum(axis=0) / (len(centred) - 1))
    return centred / np.sqrt(mean * (2 - mean) / 2) if scale == "binomial" else centred


def group_weights(groups, shares=None):
    """A weight for each label; equal shares by default."""
    return np.array([(shares[g] if shares else 1) / groups.count(g) for g in groups])


def own_noise(z):
    n = len(z)
    left, singular, _ = np.linalg.svd(z, full_matrices=False)
    leading = min(10, n // 10)
    beyond = ((left * singular)[:, leading:] ** 2).sum(axis=1)
    return beyond / (1 - 1 / n - (left[:, :leading] ** 2).sum(axis=1))


def pca(dosages, weights=None, scale="binomial", noise="even", k=10):
    z = standardise(dosages, scale)
    n, markers = z.shape
    w = np.ones(n) / n if weights is None else weights / weights.sum()
    root, centred = np.sqrt(w), z - w @ z
    rooted = root[:, None] * centred
    matrix = rooted @ rooted.T
    if weights is not None and noise == "even" and markers * (w @ w) > 1:
        away = np.eye(n) - np.outer(root, root)
        matrix -= away * (own_noise(z) * (w - 1 / n)) @ away
    values, vectors = (part[..., ::-1] for part in np.linalg.eigh(matrix))
    k = min(k, int((values > 1e-9 * values[0]).sum()))
    loadings = np.linalg.qr(rooted.T @ vectors[:, :k])[0]
    for column in loadings.T:
        scores = (centred @ column)[w > 0]
        column *= np.sign(scores[np.abs(scores) >= 0.999 * np.abs(scores).max()][0])
    return SimpleNamespace(
        eigenvalues=values[:k], trace=np.trace(matrix), loadings=loadings,
        scores=centred @ loadings, weights=w, effective_samples=1 / (vectors[:, :k] ** 4).sum(0))


def between_share(scores, weights, groups):
    labels = np.array(groups)
    masks = [labels == g for g in set(groups)]
    between = sum((weights[m] @ scores[m]) ** 2 / weights[m].sum() for m in masks)
    return between / (weights @ scores ** 2)


def residuals(z, weights, scores, eigenvalues):
    """|Av - lambda v| / lambda of the plain weighted covariance, with v made from the scores."""
    rooted = np.sqrt(weights)[:, None] * (z - weights @ z)
    u = np.sqrt(weights)[:, None] * scores
    u /= np.linalg.norm(u, axis=0)
    return np.linalg.norm(rooted @ (rooted.T @ u) / eigenvalues - u, axis=0)
