import json

import pytest
from helpers import FIXTURES


@pytest.mark.slow
@pytest.mark.parametrize("release", ["1_0_0", "1_1_0", "1_2_0"])
def test_a_program_for_a_release_prints_what_it_did_then(release, python):
    """The expected outputs are from 626e90b, 4440a70 and 3d90863. Never record them again."""
    expected = json.loads((FIXTURES / f"program_{release}.json").read_text())
    found = json.loads(python(FIXTURES / f"program_{release}.py"))
    assert set(found) - set(expected) <= {"chaves online q_table(depth=2)"}  # A new row.
    # The stone generalists now play matches, as the changelog says.
    changed = {name for name in expected if found[name] != expected[name]}
    assert changed == {name for name in expected if name.startswith("stones generalist")}
