import json

import pytest
from helpers import FIXTURES


@pytest.mark.slow
def test_a_program_for_1_0_0_prints_what_it_did_then(python):
    """The expected output is from commit 626e90b. Never record it again."""
    expected = json.loads((FIXTURES / "program_1_0_0.json").read_text())
    assert json.loads(python(FIXTURES / "program_1_0_0.py")) == expected
