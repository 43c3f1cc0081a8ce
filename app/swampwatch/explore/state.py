"""The Explore page's link, and the fits and rules that it stands for."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import ClassVar
from urllib.parse import parse_qsl

import param

from cp_engine.rules import OFFERED
from cp_engine.rules.rule import Rule, Usual
from cp_engine.rules.settled import Settled
from cp_engine.rules.tool_defaults import TOOL_DEFAULTS
from cp_engine.rules.window import Window
from cp_engine.store import grid
from cp_engine.store.error_curves import ErrorCurves
from cp_engine.store.film import FilmSpec
from cp_engine.store.survey import STORED_KINDS, Survey, SurveySpec, dial_rules, stored_survey
from cp_engine.support.notation import percent
from cp_engine.trace import DEFAULT_CAP
from swampwatch.shell.state import LAST_SEED, RIDGE_DIAL, Dial, Reset, WindowState, as_text, choice, declared

COLUMNS = {"usual": None, "yours": None, "settled": None} | {as_text(delta): delta for delta in grid.FIXED_DELTAS}

_OF_THE_CURVES = ("rule", "ridge", "delta", "window", "tensor", "rank", "column")
_IN_EVERY_PIN = {"noise", "cosine", "spread", "size", "seed", "cap", *_OF_THE_CURVES}
"""What every pin has held since version 1 of the links. Never add to it, or old pins will be refused as cut short."""
_OF_ANOTHER_CASE = ("tensor", "rank", "column", "family", "start")
"""A change to one of these lets go of the run that the reader had brought forward."""
_OF_LEANING = ("cosine", "spread", "family")
_WITH_RIDGE = {"ridge": "window test and ridge"}


class ExploreState(WindowState):
    noise = declared(
        param.Number(0.0, bounds=(0, 1), label="Noise", doc="Random error in the data."),
        Dial(grid.NOISES, lambda noise: percent(noise, 3) if noise else "none"),
        fits=True,
    )
    cosine = declared(
        param.Number(0.9, bounds=(0, 0.999), allow_None=True, label="Cosine", doc="How alike the substances are."),
        Dial(grid.COSINES, as_text),
        fits=True,
    )
    spread = declared(
        param.Number(20.0, bounds=(1, 1000), label="Spread", doc="Strongest over faintest."),
        Dial(grid.SPREADS, as_text),
        fits=True,
    )
    size = declared(param.Integer(6, bounds=(3, 12), label="Size", doc="Entries along each side."), fits=True)
    rule = declared(
        choice("window", "Rule", {name: kind.title() for name, kind in OFFERED.items()} | _WITH_RIDGE), behind_more=True
    )
    ridge = declared(
        param.Number(grid.DEFAULT_RIDGE, bounds=(0, 1), label="Ridge", doc="A penalty on large terms."), RIDGE_DIAL
    )
    cap = declared(
        param.Integer(DEFAULT_CAP, bounds=(10, 20_000), label="Cap", doc="The budget of each fit."),
        behind_more=True,
        fits=True,
    )
    tensor = param.Integer(5, bounds=(1, grid.TENSORS), label="Tensor")
    rank = param.Integer(3, bounds=(min(grid.RANKS), max(grid.RANKS)), label="Rank")
    column = param.Selector(default="yours", objects=[*COLUMNS, "opinion"])
    opinion = param.Boolean(False, label="Look ahead")
    zoom = declared(param.Boolean(True, label="Fit the axis"), behind_more=True)
    more = param.Boolean(False, label="More")
    family = declared(param.Selector(default="leaning", objects=[*grid.FAMILIES, *grid.SWAMP_FAMILIES]), fits=True)
    start = declared(
        choice("random", "Start", {"random": "random", "svd": "from the SVD", "pencil": "from the pencil"}),
        fits=True,
    )
    batch = declared(param.Integer(0, bounds=(0, LAST_SEED), doc="Which set of five random starts."), fits=True)
    run = param.Integer(0, bounds=(0, grid.STARTS), label="Run", doc="The one in front; 0 is the best at its stop.")
    slope = param.Boolean(False, label="Predicted slope")
    pin = declared(
        param.String("", regex=r"^[\w=&.%+-]{0,400}$", doc="The link of the curves kept for comparison."),
        behind_more=True,
    )

    behind_more: ClassVar[tuple[str, ...]] = ("marks", "seed")
    """Of the values that it inherits."""

    @classmethod
    def resets(cls) -> Sequence[Reset]:
        """A dial of the rule must move the curves, so it lets go of any row of cells that does not follow it."""
        return (
            Reset("column", ["delta"], only=["usual", "opinion", *map(as_text, grid.FIXED_DELTAS)]),
            Reset("column", ["window"], only=["usual"]),
            Reset("run", _OF_ANOTHER_CASE),
            Reset("sweep", [*cls.pinned_names(), "run"]),  # back to the stop, which is what the dials move
        )

    def apply(self, texts: Mapping[str, str]) -> list[str]:
        notices = super().apply(texts)
        if self.column == "opinion" and not self.opinion:  # that column and the look-ahead go together
            self.param.update({"opinion": True} if "column" in texts else {"column": "yours"})
        if self.column != "opinion" and self.column not in self.columns:
            self.column = "yours"
        if "pin" in texts and self.pin and not self.pinned:
            self.pin = ""
            notices.append(f"pin cannot be “{texts['pin'][:40]}”: its link may be cut short. Nothing is pinned.")
        return notices

    @property
    def pinned(self) -> "ExploreState | None":
        """The state that `pin` holds; None unless all of it can be read."""
        texts, pinned = dict(parse_qsl(self.pin)), ExploreState()
        is_whole = _IN_EVERY_PIN <= texts.keys() <= set(self.pinned_names())
        return pinned if is_whole and not pinned.apply(texts) else None

    @classmethod
    def pinned_names(cls) -> tuple[str, ...]:
        """Return the values that the curves and their stops depend on."""
        return (*cls.of_the_fits, *_OF_THE_CURVES)

    @property
    def data_names(self) -> tuple[str, ...]:
        """The values that the tensors and their fits depend on."""
        shape = (
            ("family",) if self.family in grid.SWAMP_FAMILIES else ("cosine",) if self.cosine is None else _OF_LEANING
        )
        names = ["noise", *shape, "size", "seed", "cap"]
        if self.setting.ridge:
            names.append("ridge")
        others = (name for name in self.of_the_fits if name not in (*names, *_OF_LEANING))
        return (*names, *(name for name in others if getattr(self, name) != self.param[name].default))

    @property
    def noun(self) -> str:
        """What the page calls one of its tensors."""
        return "cube" if self.family in grid.SWAMP_FAMILIES else "mixture"

    @property
    def idle(self) -> dict[str, str]:
        """The dials that do nothing now, each with the reason."""
        if self.family in grid.SWAMP_FAMILIES:
            return {"cosine": "A swamp has none.", "spread": "A swamp has none."}
        return {"spread": "Random terms set none."} if self.cosine is None else {}

    @property
    def curves_setting(self) -> str:
        """What produced the curves on show, and their stops."""
        rule = self.shown_rule
        words = f"{rule.label}, {self.described('window')}" if isinstance(rule, Window) else rule.label
        return f"{words}, {self.described('tensor', 'rank')}; {self.described(*self.data_names)}"

    @property
    def setting(self) -> grid.Setting:
        values = {name: getattr(self, name) for name in self.of_the_fits}
        return grid.Setting(**values, ridge=self.ridge if self.rule == "ridge" else 0.0)

    @property
    def kind(self) -> type[Rule]:
        return Window if self.rule in _WITH_RIDGE else OFFERED[self.rule]

    @property
    def your_rule(self) -> Rule:
        return self.kind.from_dials(self.delta, self.window)

    @property
    def rules(self) -> dict[str, Rule]:
        """The rule of each column of rank cells."""
        return {column: self._rule_of(column) for column in COLUMNS}

    @property
    def columns(self) -> dict[str, Rule]:
        """The columns of rank cells. A rule that is the same as yours has none."""
        rules, order = self.rules, ("yours", "usual", "settled", *(column for column in COLUMNS if COLUMNS[column]))
        return {column: rules[column] for column in order if column == "yours" or rules[column] != rules["yours"]}

    @property
    def shown_rule(self) -> Rule:
        return self._rule_of(self.column)

    @property
    def rule_name(self) -> str:
        """What the page calls the rule on show, at the start of a sentence. The plain window test needs no name."""
        rule = self.shown_rule
        return {Window: "The rule", Usual: "The patient rule"}.get(type(rule)) or rule.label

    @property
    def spec(self) -> SurveySpec:
        """The shipped files hold several kinds of rule. A refit works out only those that the dials can now reach."""
        if self.delta not in grid.DELTAS or self.window not in grid.WINDOWS:
            return SurveySpec(self.setting, (*self.rules.values(), *TOOL_DEFAULTS), follows_substances=True)
        if self.setting in grid.ON_GRID and self.kind in STORED_KINDS:
            return stored_survey(self.setting)
        kind: type = self.kind  # mypy takes a plain type as hashable
        return SurveySpec(self.setting, dial_rules(kind, Settled), follows_substances=True)

    @property
    def shown_spec(self) -> SurveySpec:
        """The survey of only those fits whose curves are drawn."""
        return replace(self.spec, tensors=(self.tensor - 1,), ranks=(self.rank,))

    def runs(self, survey: Survey) -> ErrorCurves:
        return ErrorCurves.from_survey(survey, self.tensor - 1, self.rank)

    def front(self, runs: ErrorCurves) -> int:
        """Return the start whose fit is drawn, from 0."""
        return self.run - 1 if 0 < self.run <= len(runs.curves) else runs.best_start(self.shown_rule)

    def film_spec(self, runs: ErrorCurves) -> FilmSpec:
        return FilmSpec(self.setting, self.tensor - 1, self.rank, self.front(runs))

    def _rule_of(self, column: str) -> Rule:
        if column == "usual":
            return Usual()
        kind = Settled if column == "settled" else self.kind
        return kind.from_dials(COLUMNS.get(column) or self.delta, self.window)
