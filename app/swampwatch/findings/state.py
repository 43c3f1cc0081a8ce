"""The Findings page's link."""

import param

from cp_engine.support.notation import percent
from swampwatch.findings.studies.essays import SPREADS as ESSAY_SPREADS
from swampwatch.findings.studies.map import NOISES, SPREADS
from swampwatch.shell.state import Dial, State, as_text, choice, declared


class FindingsState(State):
    noise = choice("0", "Noise", {as_text(noise): percent(noise) if noise else "none" for noise in NOISES})
    spread = choice("20", "Spread", {as_text(spread): as_text(spread) for spread in SPREADS})
    essays = declared(
        param.Selector(
            default="3", objects=[*map(as_text, ESSAY_SPREADS)], label="Spread", doc="Strongest term over the weakest."
        ),
        Dial([*map(as_text, ESSAY_SPREADS)], str),
    )
    family = choice("mixed", "Tensors", {"mixed": "mixed", "slow": "slow", "noisy": "noisy"})
    more = param.Boolean(False, label="The studies")
