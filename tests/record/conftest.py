import json
import os
import subprocess
import sys

import pytest


@pytest.fixture
def validate():
    """The official validator's errors, and its warnings other than those about recommended metadata."""

    def issues(folder):
        command = [
            sys.executable,
            "-c",
            "from bids_validator_deno import cli; cli()",
            "--json",
            "--max-rows=-1",
        ]
        environment = os.environ | {"DENO_NO_UPDATE_CHECK": "1"}
        done = subprocess.run(
            [*command, folder], capture_output=True, text=True, cwd=folder.parent, env=environment
        )
        assert done.stdout, done.stderr
        expected = ("JSON_KEY_RECOMMENDED", "SIDECAR_KEY_RECOMMENDED", "NO_AUTHORS", "TOO_FEW_AUTHORS")
        return [it for it in json.loads(done.stdout)["issues"]["issues"] if it["code"] not in expected]

    return issues
