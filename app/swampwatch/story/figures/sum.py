"""A cube as a sum of terms."""

from types import SimpleNamespace

import numpy as np

from cp_engine.support.notation import percent
from swampwatch.figure.plot import Cube, face_peak
from swampwatch.figure.scene import Position, Scene
from swampwatch.shell.state import as_text
from swampwatch.story import example
from swampwatch.story.computing import StorySpec, mixture
from swampwatch.story.example import TONES
from swampwatch.story.figure import Figure


def scene(found: SimpleNamespace) -> Scene:
    full, true, positions = face_peak(found.tensors[0]), example.with_positive_peaks(found.true), []
    for noise, tensor, weights, factors in zip(mixture.NOISES, found.tensors, found.weights, found.factors):
        terms, fitted, norm = (
            example.terms(weights, factors),
            example.with_positive_peaks(factors),
            np.linalg.norm(tensor),
        )
        residual = tensor - sum(terms)
        error, miss = float(np.linalg.norm(residual) / norm), float(np.linalg.norm(true - fitted, axis=1).max())
        cubes = {"data": Cube(tensor, full), "residual": Cube(residual, full)}
        for r, (values, tone) in enumerate(zip(terms, TONES)):
            cubes[f"term-{r}"] = Cube(values, full, tone, list(zip(true[:, :, r], fitted[:, :, r])))
        caption = "With no noise, the three terms add up to the data exactly, and the residual is empty."
        if noise:
            caption = (
                f"With {percent(noise)} noise, the error is {percent(error)}, and the residual holds only speckle. "
                f"The fitted curves miss the true ones by {percent(miss)} at most."
            )
        reading, facts = percent(noise) if noise else "none", {"error": error, "noise": noise}
        link = example.explore_link(mixture.MILD, noise=noise)
        positions.append(Position(as_text(noise), reading, caption, panels=cubes, link=link, facts=facts))
    setting, facts = (
        example.described(mixture.MILD, "cosine", "spread"),
        {"size": true.shape[1], "entries": tensor.size},
    )
    return Scene({}, positions, {"": mixture.NOISES.index(0.1)}, setting, facts)


FIGURE = Figure("What a fit is", (StorySpec(mixture.terms_under_noise),), scene, dial="Noise", elsewhere="Explore")
