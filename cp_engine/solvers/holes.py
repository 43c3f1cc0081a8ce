"""What ALS puts in a tensor's missing entries before its first sweep."""

import numpy as np

from cp_engine.solvers.blas.products import along_terms
from cp_engine.tensors import Array, Factors, composed_blocks, term_pairs


def filled_from(tensor: Array, start: Factors) -> Array:
    """Return the tensor with its holes filled by the start's terms, at the sizes that fit the observed entries best.

    A sweep then cannot end above the start's own error. A complete tensor is returned as it is.
    """
    tensor = np.ascontiguousarray(tensor)
    missing = np.isnan(tensor)
    if not missing.any():
        return tensor
    gram = along_terms(1.0 - missing, term_pairs(start, start)).reshape(start[0].shape[1], -1)
    filled = np.where(missing, 0.0, tensor)
    weights = np.asarray(np.linalg.lstsq(gram, along_terms(filled, start))[0], dtype=float)
    for entries, block in composed_blocks(start, weights):
        np.copyto(filled.reshape(-1)[entries], block, where=missing.reshape(-1)[entries])
    return filled
