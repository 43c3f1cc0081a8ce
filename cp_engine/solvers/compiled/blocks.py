"""Small matrix kernels on six rows at a time, which stay in registers.

A matrix is stored column by column, `pitch` apart, and padded with zeros to whole blocks.
"""

from typing import Any

from cp_engine.solvers.compiled.lanes import every, if_above, shifted
from cp_engine.solvers.solver import RIDGE
from cp_engine.support.compiling import helper

Pointer = Any
Value = Any
Six = Any

BLOCK = 6


@helper
def zeros() -> Six:
    zero = every(0.0)
    return zero, zero, zero, zero, zero, zero


@helper
def load(a: Pointer, stride: int) -> Six:
    return a[0], a[stride], a[2 * stride], a[3 * stride], a[4 * stride], a[5 * stride]


@helper
def store(a: Pointer, v: Six) -> None:
    a[0], a[1], a[2], a[3], a[4], a[5] = v


@helper
def times(v: Six, c: Value) -> Six:
    return v[0] * c, v[1] * c, v[2] * c, v[3] * c, v[4] * c, v[5] * c


@helper
def plus(u: Six, v: Six, c: Value) -> Six:
    """u + v·c"""
    return u[0] + v[0] * c, u[1] + v[1] * c, u[2] + v[2] * c, u[3] + v[3] * c, u[4] + v[4] * c, u[5] + v[5] * c


@helper
def dot(u: Six, v: Six) -> Value:
    return (u[0] * v[0] + u[1] * v[1] + u[2] * v[2]) + (u[3] * v[3] + u[4] * v[4] + u[5] * v[5])


@helper
def larger(a: Value, b: Value) -> Value:
    return if_above(a, b, a, b)


@helper
def multiply(
    out: Pointer, pitch: int, a: Pointer, a_row: int, a_column: int, b: Pointer, b_pitch: int,
    rows: int, columns: int, depth: int,
) -> None:  # fmt: skip
    """out = a·b, two columns at a time. Only `a` may have gaps between its rows."""
    for j in range(0, columns, 2):
        for i in range(0, rows, BLOCK):
            s = t = zeros()
            for k in range(depth):
                column = load(shifted(a, i * a_row + k * a_column), a_row)
                s, t = plus(s, column, b[j * b_pitch + k]), plus(t, column, b[(j + 1) * b_pitch + k])
            store(shifted(out, j * pitch + i), s)
            store(shifted(out, (j + 1) * pitch + i), t)


@helper
def decompose(out: Pointer, system: Pointer, rank: int) -> None:
    """L·D·Lᵀ from the lower triangle, with −L below the diagonal, 1/D on it and −D·Lᵀ above it."""
    for r in range(rank):
        pivot = system[r * rank + r]
        for s in range(r):
            value = every(0.0) - system[r * rank + s]
            for k in range(s):
                value += out[r * rank + k] * out[k * rank + s]
            out[s * rank + r], out[r * rank + s] = value, value * out[s * rank + s]
            pivot -= value * out[r * rank + s]
        out[r * rank + r] = every(1.0) / larger(pivot, every(RIDGE))  # only rounding takes it lower


@helper
def solve(b: Pointer, pitch: int, rows: int, reduced: Pointer, rank: int) -> None:
    """Overwrite each row of b with its solution."""
    for i in range(0, rows, BLOCK):
        for r in range(1, rank):
            v = load(shifted(b, r * pitch + i), 1)
            for s in range(r):
                v = plus(v, load(shifted(b, s * pitch + i), 1), reduced[r * rank + s])
            store(shifted(b, r * pitch + i), v)
        for r in range(rank - 1, -1, -1):
            v = load(shifted(b, r * pitch + i), 1)
            for s in range(rank - 1, r, -1):
                v = plus(v, load(shifted(b, s * pitch + i), 1), reduced[r * rank + s])
            store(shifted(b, r * pitch + i), times(v, reduced[r * rank + r]))
