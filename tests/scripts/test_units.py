"""Runs the scripts' own tests, the `.test.js` files beside this one."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.mark.parametrize("path", sorted(Path(__file__).parent.glob("*.test.js")), ids=lambda path: path.name)
def test_under_node(path):
    if not (node := shutil.which("node")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Node is not on PATH")
    result = subprocess.run([node, "--test", path], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
