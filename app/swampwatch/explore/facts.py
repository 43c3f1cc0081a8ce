"""The numbers that a lesson on this page may quote."""

from cp_engine.problems import PLANTED_RANK
from cp_engine.rules.rule import Rule, Usual
from cp_engine.rules.tool_defaults import TOOL_DEFAULTS
from cp_engine.store.error_curves import Outcome
from cp_engine.store.look_ahead import TensorVerdict
from cp_engine.store.survey import Survey
from cp_engine.trace import LOWEST
from cp_engine.verdicts.diagnosis import Regime
from swampwatch.explore.endings import Judge
from swampwatch.lessons.facts import Facts


def explore_facts(
    survey: Survey, verdicts: list[TensorVerdict], judge: Judge, rule: Rule, yours: Rule, tensor: int
) -> Facts:
    runs, found = judge.runs, verdicts[tensor].by_rank[judge.rank]
    cuts, ends = runs.cuts(rule), runs.cuts(Usual())
    tools = [runs.cuts(tool) for tool in TOOL_DEFAULTS]
    return {
        "last_stop": max(cut.sweep for cut in cuts),
        "stop_error": min(cut.error for cut in cuts),
        "final_error": min(end.error for end in ends),
        "fall": max(cut.error / max(end.error, LOWEST) for cut, end in zip(cuts, ends)),
        "early": sum(cut.outcome is Outcome.EARLY for cut in cuts),
        "lost": sum(ending.loses_a_substance for ending in judge.endings(rule)),
        "finished": sum(ending.has_finished for ending in judge.endings(rule)),
        "stopped": sum(cut.outcome is not Outcome.UNSTOPPED for cut in cuts),
        "spent": sum(cut.sweep for cut in cuts),
        "usual_spent": sum(end.sweep for end in ends),
        "patient_tools": sum(any(cut.outcome is Outcome.SETTLED for cut in each) for each in tools),
        "tools": len(tools),
        "tool_stops": sum(map(len, tools)),
        "good_tool_stops": sum(cut.outcome is Outcome.SETTLED for each in tools for cut in each),
        "cap": runs.cap,
        "first_tool_stop": min(cut.sweep for each in tools for cut in each),
        "errors": survey.best_errors(rule)[tensor],
        "named": survey.named_ranks(rule)[tensor] or max(survey.spec.ranks),
        "tensors": len(verdicts),
        "right": survey.named_ranks(yours).count(PLANTED_RANK),
        "usual_right": survey.named_ranks(Usual()).count(PLANTED_RANK),
        "look_ahead_right": sum(verdict.rank == PLANTED_RANK for verdict in verdicts),
        "regime": Regime(found.regime),
        "best_error": found.error,
        "bound": found.error_floor,
    }
