import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).parent.parent
DATA = ROOT.parent / "shared" / "data"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of outside data sets."""
    if not DATA.is_dir():
        pytest.skip("needs the outside data sets in ../shared/data")
    return DATA


@pytest.fixture
def cli(tmp_path):
    """Run the real command in a scratch folder. `.records` holds what `--json` printed."""

    def run(*arguments, stdin=None):
        command = [sys.executable, "-m", "unknot", *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, input=stdin, capture_output=True, text=True, timeout=600)
        assert "Traceback" not in done.stderr, done.stderr
        done.records = [json.loads(line) for line in done.stdout.splitlines()] if "--json" in command else []
        return done

    return run
