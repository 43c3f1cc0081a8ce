"""What a command prints arrives whole, or the command says that it did not."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's devices and limits")


def shell(line, folder):
    command = line.replace("swampwatch", f"{sys.executable} -m swampwatch")
    environment = os.environ | {"PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.run(["bash", "-c", command], cwd=folder, capture_output=True, text=True, env=environment)


def test_saving_to_the_standard_output_adds_to_a_log(tmp_path):
    (tmp_path / "log.txt").write_text("earlier\n")
    done = shell("swampwatch study overfit --tensors 2 --out /dev/stdout >> log.txt", tmp_path)
    first, *rest = (tmp_path / "log.txt").read_text().splitlines()
    assert (done.returncode, done.stderr, first, len(rest) > 1) == (0, "", "earlier", True)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("ulimit -f 1; swampwatch lessons > short.txt", "too large"),
        ("swampwatch lessons > /dev/full", "No space"),
        ("swampwatch --help > /dev/full", "No space"),
        ("swampwatch lessons >&-", "closed"),
    ],
)
def test_output_that_is_lost_is_one_line_and_a_failure(tmp_path, line, cause):
    done = shell(line, tmp_path)
    assert (done.returncode, len(done.stderr.splitlines()), cause in done.stderr) == (1, 1, True)
