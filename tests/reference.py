"""ALS as a textbook writes it. Every fast path is checked against this."""

import numpy as np


def terms(factors):
    """The rank-one terms, stacked along the last axis."""
    out = factors[0]
    for factor in factors[1:]:
        out = out[..., None, :] * factor
    return out


def filled(tensor, start):
    """Holes begin with the start's terms, at the sizes that fit the other entries best."""
    seen, design = ~np.isnan(tensor), terms(start)
    return np.where(seen, tensor, design @ np.linalg.lstsq(design[seen], tensor[seen])[0])


def als(tensor, start, sweeps, ridge=0.0):
    """Rows of error, largest term, triple cosine and conditioning; and the model at the end."""
    missing = np.isnan(tensor)
    x = filled(tensor, start)
    norm, rank, rows = np.linalg.norm(x[~missing]), start[0].shape[1], []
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


def line_search(tensor, start, sweeps, ridge=0.0):
    """The errors of ALS with a jump after each sweep, and the model at the end."""
    missing = np.isnan(tensor)
    norm, rank = np.linalg.norm(tensor[~missing]), start[0].shape[1]
    x, factors, previous, jump, errors = (
        filled(tensor, start),
        [f / np.linalg.norm(f, axis=0) for f in start],
        None,
        0.5,
        [],
    )

    def scored(parts):
        sized = terms(parts[:-1]) * parts[-1]
        square = np.sum((tensor - sized.sum(-1))[~missing] ** 2)
        return square + ridge * np.sum(sized**2), square, sized.sum(-1)

    for _ in range(sweeps):
        for mode in range(x.ndim):
            design = terms(factors[:mode] + factors[mode + 1 :]).reshape(-1, rank)
            system = design.T @ design + (1e-14 + ridge) * np.eye(rank)
            solved = np.linalg.solve(system, (np.moveaxis(x, mode, 0).reshape(x.shape[mode], -1) @ design).T).T
            factors[mode] = solved / np.linalg.norm(solved, axis=0)
        kept = swept = [*factors, np.linalg.norm(solved, axis=0)]
        if previous:
            trial = [now + jump * (now - before) for now, before in zip(swept, previous)]
            helps = scored(trial)[0] < (1 - 1e-12) * scored(swept)[0]
            kept, jump = (trial, min(3, 1.2 * jump)) if helps else (swept, max(0.1, 0.7 * jump))
        _, square, model = scored(kept)
        x, factors, previous = np.where(missing, model, x), [f / np.linalg.norm(f, axis=0) for f in kept[:-1]], swept
        errors.append(np.sqrt(square) / norm)
    return np.array(errors), model


def tensorly_line_search(tensor, start, sweeps, enough=0.0):
    """The true error after each of TensorLy's sweeps. Its own list leaves out the sweeps that try a jump."""
    from tensorly.cp_tensor import CPTensor
    from tensorly.decomposition import parafac

    errors = []

    def record(model, _):
        errors.append(np.linalg.norm(tensor - terms(model.factors) @ model.weights) / np.linalg.norm(tensor))
        return bool(errors[-1] < enough)

    init = CPTensor((np.ones(rank := start[0].shape[1]), [f.copy() for f in start]))
    parafac(tensor, rank, n_iter_max=sweeps, tol=1e-300, init=init, linesearch=True, callback=record)
    return np.array(errors[1:])  # the first call is for the start
