"""A Numba type for four float64 values that move together in one vector register.

Loops over a 6×6×6 tensor are too short for the compiler to vectorise. With one fit in each lane,
a kernel reads like scalar code and every operation fills a register. Lanes never mix, so a fit
gives the same bits in any lane. Numba's disk cache watches only a kernel's own file: after an edit to
anything that a kernel calls, delete `__pycache__`.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from cp_engine.tensors import Array

LANES = 4
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        super().__init__(manager, kind, _VECTOR)


_LANES = Lanes()
_POINTER = types.CPointer(_LANES)


def zeros(*shape: int) -> Array:
    """An array of shape (*shape, LANES) that starts on a register boundary, as `pointer` needs."""
    count = math.prod(shape) * LANES
    raw = np.zeros(count + LANES)
    skip = -raw.ctypes.data // 8 % LANES
    return raw[skip : skip + count].reshape(*shape, LANES)


@intrinsic
def pointer(context: Any, array: Any) -> Any:
    """Index an array from `zeros` flat, one set of lanes at a time, with no bounds check."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        return builder.bitcast(data, context.get_value_type(_POINTER))

    return _POINTER(array), emit


@intrinsic
def shifted(context: Any, start: Any, offset: Any) -> Any:
    return _POINTER(_POINTER, types.intp), lambda _, builder, __, args: builder.gep(args[0], [args[1]])


@intrinsic
def every(context: Any, value: Any) -> Any:
    """One number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.Constant(_VECTOR, None)
        for lane in range(LANES):
            vector = builder.insert_element(vector, args[0], ir.IntType(32)(lane))
        return vector

    return _LANES(types.float64), emit


@intrinsic
def if_above(context: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """Lane by lane, `then if a > b else otherwise`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *args[:2]), *args[2:])

    return _LANES(*[_LANES] * 4), emit


def _define(function: Callable[..., Any], arity: int, emit: Callable[..., Any]) -> None:
    def unary(a: Any) -> Any:
        return _LANES if a == _LANES else None

    def binary(a: Any, b: Any) -> Any:
        return _LANES if a == b == _LANES else None

    type_callable(function)(lambda _: unary if arity == 1 else binary)
    lower_builtin(function, *[Lanes] * arity)(lambda _, builder, __, args: emit(builder, *args))


def _instruction(name: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, name)(a, b, flags=("contract",))


def _llvm(name: str) -> Callable[..., Any]:
    kind, symbol = ir.FunctionType(_VECTOR, [_VECTOR]), f"llvm.{name}.v{LANES}f64"
    return lambda builder, a: builder.call(cgutils.get_or_insert_function(builder.module, kind, symbol), [a])


for _name, _operators in {
    "fadd": (operator.add, operator.iadd),
    "fsub": (operator.sub, operator.isub),
    "fmul": (operator.mul, operator.imul),
    "fdiv": (operator.truediv,),
}.items():
    for _operator in _operators:
        _define(_operator, 2, _instruction(_name))
_define(abs, 1, _llvm("fabs"))
_define(math.sqrt, 1, _llvm("sqrt"))
