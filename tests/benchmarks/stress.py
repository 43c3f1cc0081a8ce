"""Refits all at once, and browsers that come and go. Memory and processor time are read from Linux's /proc."""

import asyncio
import os
import time
from pathlib import Path

import numpy as np

from tests.benchmarks.load import turn_dials, warmed
from tests.benchmarks.visitors import Visitor
from tests.driving import SWAMPWATCH_SERVE, serving


def megabytes(server):
    return int(Path(f"/proc/{server.process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def busy_seconds(server):
    return sum(map(int, Path(f"/proc/{server.process.pid}/stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")


async def refit(visitor, seed):
    began = time.perf_counter()
    await visitor.ask({"set": {"seed": seed}})
    await visitor.settle()
    return time.perf_counter() - began


async def crowd(server):
    bystander, *visitors = await warmed(server, 31)
    replies, *waits = await asyncio.gather(turn_dials(bystander, 0, 10), *map(refit, visitors, range(1, 31)))
    order = np.corrcoef(range(30), np.argsort(np.argsort(waits)))[0, 1]
    alike = await asyncio.gather(*(refit(visitor, 99) for visitor in visitors))
    for visitor in (bystander, *visitors):
        visitor.close()
    return (
        f"all done in {max(waits):.1f} s, in order (correlation {order:.2f}); a bystander's slowest reply "
        f"{max(replies) * 1e3:.0f} ms; the same refit for all in {max(alike):.1f} s"
    )


async def short_behind_long(server):
    fourth, *others = await warmed(server, 4)
    alone = await refit(fourth, 200)
    for seed, visitor in enumerate(others, 300):
        await visitor.ask({"set": {"seed": seed, "size": 12, "cap": 20000, "rule": "agreement", "opinion": 1}})
    waits = [await refit(fourth, seed) for seed in range(201, 206)]
    for visitor in (fourth, *others):
        visitor.close()
    return f"{min(waits):.1f} to {max(waits):.1f} s, against {alone:.1f} s alone"


async def churn(server, first_seed):
    """Every fourth browser leaves in mid-refit, and every other one without a word."""
    for number in range(200):
        visitor = await Visitor(server).open()
        await visitor.ask(
            {"set": {"seed": first_seed + number, "size": 12, "cap": 20000} if number % 4 < 1 else {"delta": 1e-3}}
        )
        visitor.close(politely=number % 8 < 4)
    await asyncio.sleep(1)
    before = busy_seconds(server)
    await asyncio.sleep(2)
    working = (busy_seconds(server) - before) / 2
    await asyncio.sleep(20)  # Bokeh keeps a session for 15 s
    return megabytes(server), working


def measure():
    with serving(SWAMPWATCH_SERVE) as server:
        yield "30 different refits at once", asyncio.run(crowd(server))
        yield "a refit behind three of the longest", asyncio.run(short_behind_long(server))
        levels = [megabytes(server)]
        for first_seed in (1000, 2000, 3000):
            level, working = asyncio.run(churn(server, first_seed))
            levels.append(level)
        yield (
            "200 browsers come and go, three times",
            f"{', '.join(f'{level:.0f}' for level in levels)} MB; then {working:.0%} busy",
        )
        assert "Traceback" not in server.log.read_text(), server.log.read_text()[-3000:]
