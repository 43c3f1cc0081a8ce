"""ALS as a textbook writes it. Every fast path is checked against this."""

import numpy as np


def terms(factors):
    """The rank-one terms, stacked along the last axis."""
    out = factors[0]
    for factor in factors[1:]:
        out = out[..., None, :] * factor
    return out


def als(tensor, start, sweeps, ridge=0.0):
    """Rows of error, largest term, triple cosine and conditioning; and the model at the end."""
    missing = np.isnan(tensor)
    x = np.where(missing, 0, tensor)
    norm, rank, rows = np.linalg.norm(x), start[0].shape[1], []
    factors = [f / np.linalg.norm(f, axis=0) for f in start]
    for _ in range(sweeps):
        for mode in range(x.ndim):
            design = terms(factors[:mode] + factors[mode + 1 :]).reshape(-1, rank)
            system = design.T @ design + (1e-14 + ridge) * np.eye(rank)
            solved = np.linalg.solve(system, (np.moveaxis(x, mode, 0).reshape(x.shape[mode], -1) @ design).T).T
            weights = np.linalg.norm(solved, axis=0)
            factors[mode] = solved / weights
        unit = terms(factors).reshape(-1, rank)
        model = (unit @ weights).reshape(x.shape)
        x = np.where(missing, model, x)
        cosines = (unit.T @ unit - np.eye(rank)).ravel()
        cosine = cosines[np.abs(cosines).argmax()]
        rows.append((np.linalg.norm(x - model) / norm, weights.max() / norm, cosine, np.linalg.cond(system, 1)))
    return np.array(rows), model


def planted(seed, shape, rank, noise=0.0):
    rng = np.random.default_rng(seed)
    clean = terms([rng.standard_normal((size, rank)) for size in shape]).sum(-1)
    draw = rng.standard_normal(shape)
    return clean + noise * np.linalg.norm(clean) / np.linalg.norm(draw) * draw
