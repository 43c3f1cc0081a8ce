"""A class at the dials: each browser takes a step a second, for twenty seconds."""

import asyncio
import random

import numpy as np

from cp_engine.store import grid
from swampwatch.shell.state import as_text
from tests.benchmarks.visitors import Visitor
from tests.driving import PANEL_SERVE, SWAMPWATCH_SERVE, serving

DIALS = {"noise": grid.NOISES, "cosine": grid.COSINES, "delta": grid.DELTAS, "window": grid.WINDOWS}


async def turn_dials(visitor, seed, steps=20):
    rng, replies = random.Random(seed), []
    await asyncio.sleep(rng.random())
    for _ in range(steps):
        name = rng.choice(list(DIALS))
        replies.append(await visitor.ask({"set": {name: as_text(rng.choice(DIALS[name]))}}))
        await asyncio.sleep(max(0, 1 - replies[-1]))
    return replies


async def warmed(server, count):
    """Visitors on a server whose kernels are loaded."""
    visitors = await asyncio.gather(*(Visitor(server).open() for _ in range(count)))
    await asyncio.sleep(10)
    return visitors


async def _class_of(server, count):
    turns = (turn_dials(visitor, seed) for seed, visitor in enumerate(await warmed(server, count)))
    results = await asyncio.wait_for(asyncio.gather(*turns, return_exceptions=True), 120)
    replies = [reply for result in results if isinstance(result, list) for reply in result]
    dropped = sum(not isinstance(result, list) for result in results)
    middle, high = np.percentile(replies, [50, 95]) * 1e3
    return f"reply median {middle:.0f} ms, p95 {high:.0f} ms, {dropped} dropped"


def measure():
    with serving(PANEL_SERVE) as server:
        yield "30 browsers, `panel serve app`", asyncio.run(_class_of(server, 30))
    with serving((*SWAMPWATCH_SERVE, "--processes", "2")) as server:
        yield "100 browsers, two processes", asyncio.run(_class_of(server, 100))
