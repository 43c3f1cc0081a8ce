"""A new rule is one file and one line, tried on a copy of the source."""

import json
import os
import shutil
import subprocess
import sys

from tests.driving import ROOT, drawn

RULE = '''
from dataclasses import dataclass

from cp_engine.rules.rule import Rule


@dataclass(frozen=True)
class GoodEnough(Rule):
    """The error is under a fixed level."""

    threshold: float = 0.02

    def measure(self, trace):
        return trace.error
'''
LINE = '\nfrom cp_engine.rules.good_enough import GoodEnough; OFFERED["enough"] = GoodEnough\n'
LOOK = """
import json, time
import cp_engine as cp
from swampwatch.site.shipped import SHIPPED
from cp_engine.store.cache import Store
from swampwatch.site import open_page

def settled(**query):
    page = open_page(query, lambda: None)
    while (frame := page.frame())["busy"]:
        time.sleep(0.05)
    return page, frame

page, frame = settled(rule="enough")
print(json.dumps({
    "source": cp.__file__,
    "body": page.body(frame),
    "frame": frame,
    "trace page": settled(page="data", example="trace")[1]["html:stops"],
    "stale": [repr(spec) for spec in SHIPPED if Store().load(spec) is None],
}))
"""


def test_a_new_rule_shows_wherever_rules_are_offered_and_makes_nothing_stale(tmp_path):
    for folder in ("cp_engine", "precomputed"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "cp_engine/rules/good_enough.py").write_text(RULE)
    with (tmp_path / "cp_engine/rules/__init__.py").open("a") as registry:
        registry.write(LINE)
    (tmp_path / "errors.txt").write_text("0.5 0.1 0.01 0.009")

    def printed(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        return json.loads(subprocess.check_output([sys.executable, *arguments], cwd=tmp_path, env=environment))

    seen, label = printed("-c", LOOK), "Good enough (threshold = 0.02)"
    assert seen["source"].startswith(str(tmp_path))
    assert '<option value="enough">good enough</option>' in seen["body"]
    assert "The error is under a fixed level." in seen["body"]
    assert label in seen["frame"]["html:caption"]
    assert label in seen["frame"]["html:why"]
    assert max(drawn(seen["frame"], "stops")["y"]) < 0.02
    assert label in seen["trace page"]
    assert seen["stale"] == []
    stops = printed("-m", "swampwatch", "trace", "errors.txt", "--json")["stops"]
    assert [stop["sweep"] for stop in stops if stop["rule"] == label] == [3]
