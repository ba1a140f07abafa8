"""The guides' commands run, and end as the guides say."""

import re
import shlex
import shutil

import pytest
from conftest import ROOT

PAGES = [
    *sorted((ROOT / "docs" / "guides").glob("*.md")),
    ROOT / "docs/api.md",
    ROOT / "docs/numbers.md",
    ROOT / "docs/implied.md",
    ROOT / "docs/architecture.md",
    ROOT / "docs/cost-networks.md",
]


@pytest.mark.parametrize("guide", PAGES, ids=lambda path: path.stem)
def test_guide(guide, cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```(sh|python)\n(.*?)```", guide.read_text(), re.DOTALL)
    assert blocks
    for language, block in blocks:
        if language == "python":
            exec(block, {})
            continue
        for line in block.splitlines():
            program, *arguments = shlex.split(line, comments=True)
            done = cli(*arguments)
            assert (program, done.returncode) == ("unknot", int(line.partition("# exit")[2] or 0)), (
                done.stderr
            )
