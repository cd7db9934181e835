import json

import pytest
from helpers import FIXTURES


@pytest.mark.slow
@pytest.mark.parametrize("release", ["1_0_0", "1_1_0"])
def test_a_program_for_a_release_prints_what_it_did_then(release, python):
    """The expected outputs are from commits 626e90b and 4440a70. Never record them again."""
    expected = json.loads((FIXTURES / f"program_{release}.json").read_text())
    assert json.loads(python(FIXTURES / f"program_{release}.py")) == expected
