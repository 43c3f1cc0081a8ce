"""CP tensor fits that say why they stopped."""

from cp_engine.callbacks import tensorly_callback
from cp_engine.checks.outliers import Outliers, outliers, residual
from cp_engine.checks.split_half import SplitHalf, split_half
from cp_engine.fitting import Fit, record, run
from cp_engine.floors import Floor
from cp_engine.inputs.labelled import LabelledTensor
from cp_engine.models.loading import load
from cp_engine.models.model import Model
from cp_engine.models.projecting import project
from cp_engine.models.projection import Projection
from cp_engine.preparing import prepare
from cp_engine.preparing.scatter import CutScatter
from cp_engine.preparing.selections import Drop, Keep, MarkDiagonal, MarkEntries, MarkMissing
from cp_engine.preparing.steps import Step
from cp_engine.preparing.transforms import Centre, Log, LogRatio, Scale, Sqrt
from cp_engine.problems import BeyondWall, BorderRank, Leaning, Peaks, Random, Turning
from cp_engine.readers import read_tensor
from cp_engine.rules.agreement import Agreement
from cp_engine.rules.collinearity import CollinearityWindow
from cp_engine.rules.deadline import Deadline, elasticity
from cp_engine.rules.ratio import ratio_rule
from cp_engine.rules.rule import Budget, Reason, Rule, Stop, Usual
from cp_engine.rules.settled import Settled
from cp_engine.rules.tool_defaults import TOOL_DEFAULTS
from cp_engine.rules.window import Window
from cp_engine.search.best_fit import fit
from cp_engine.solvers.als import Als
from cp_engine.solvers.gauss_newton import GaussNewton
from cp_engine.solvers.hals import Hals
from cp_engine.solvers.line_search import LineSearch
from cp_engine.solvers.solver import Solver
from cp_engine.support.convergence import ConvergenceWarning
from cp_engine.support.progress import Cancelled
from cp_engine.theory.pencil_test import PencilTest, pencil_test
from cp_engine.theory.rate import als_rate
from cp_engine.trace import Trace
from cp_engine.verdicts.choosing import RankChoice, choose_rank
from cp_engine.verdicts.diagnosis import Diagnosis, Regime, diagnose, examine
from cp_engine.verdicts.evidence import Evidence

__version__ = "0.2.0"
__all__ = [
    "TOOL_DEFAULTS",
    "Agreement",
    "Als",
    "BeyondWall",
    "BorderRank",
    "Budget",
    "Cancelled",
    "Centre",
    "CollinearityWindow",
    "ConvergenceWarning",
    "CutScatter",
    "Deadline",
    "Diagnosis",
    "Drop",
    "Evidence",
    "Fit",
    "Floor",
    "GaussNewton",
    "Hals",
    "Keep",
    "LabelledTensor",
    "Leaning",
    "LineSearch",
    "Log",
    "LogRatio",
    "MarkDiagonal",
    "MarkEntries",
    "MarkMissing",
    "Model",
    "Outliers",
    "Peaks",
    "PencilTest",
    "Projection",
    "Random",
    "RankChoice",
    "Reason",
    "Regime",
    "Rule",
    "Scale",
    "Settled",
    "Solver",
    "SplitHalf",
    "Sqrt",
    "Step",
    "Stop",
    "Trace",
    "Turning",
    "Usual",
    "Window",
    "als_rate",
    "choose_rank",
    "diagnose",
    "elasticity",
    "examine",
    "fit",
    "load",
    "outliers",
    "pencil_test",
    "prepare",
    "project",
    "ratio_rule",
    "read_tensor",
    "record",
    "residual",
    "run",
    "split_half",
    "tensorly_callback",
]
