"""CP tensor fits that say why they stopped."""

from cp_engine.choosing import RankChoice, choose_rank
from cp_engine.deadline import Deadline, elasticity
from cp_engine.diagnosis import Diagnosis, Regime, diagnose, examine
from cp_engine.evidence import Evidence
from cp_engine.fitting import Fit, fit, record
from cp_engine.problems import BorderRank, Leaning, Random, Turning
from cp_engine.progress import Cancelled
from cp_engine.proposals import Agreement, CollinearityWindow
from cp_engine.rank import ratio_rule
from cp_engine.readers import LabelledTensor, read_tensor
from cp_engine.stopping import TOOL_DEFAULTS, Budget, Reason, Rule, Stop, Usual, Window
from cp_engine.trace import Trace

__all__ = [
    "TOOL_DEFAULTS",
    "Agreement",
    "BorderRank",
    "Budget",
    "Cancelled",
    "CollinearityWindow",
    "Deadline",
    "Diagnosis",
    "Evidence",
    "Fit",
    "LabelledTensor",
    "Leaning",
    "Random",
    "RankChoice",
    "Reason",
    "Regime",
    "Rule",
    "Stop",
    "Trace",
    "Turning",
    "Usual",
    "Window",
    "choose_rank",
    "diagnose",
    "elasticity",
    "examine",
    "fit",
    "ratio_rule",
    "read_tensor",
    "record",
]
