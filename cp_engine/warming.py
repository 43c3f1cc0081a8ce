"""Compile every kernel ahead of the first real fit."""

from cp_engine.grid import Setting
from cp_engine.survey import SurveySpec


def warm() -> None:
    SurveySpec(Setting(cap=10), tensors=(0,), ranks=(2,)).compute()
