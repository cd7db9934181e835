import shutil
import subprocess
import sys

import pytest


@pytest.mark.skipif(not shutil.which("make") or sys.platform == "win32", reason="needs make")
def test_make_refuses_an_old_python(tmp_path, root):
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(root / name, tmp_path)
    old = tmp_path / "old.py"
    old.write_text("import sys\nsys.version_info = (3, 9)\nexec(sys.argv[2])\n")
    command = ["make", "-C", tmp_path, f"PYTHON={sys.executable} {old}"]
    made = subprocess.run(command, capture_output=True, text=True)
    assert made.returncode and "3.11 or later" in made.stderr
    assert not (tmp_path / ".venv").exists()


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
@pytest.mark.parametrize(("target", "pinned"), [("benchmark", False), ("lint", True)])
def test_only_the_tests_pin_their_versions(target, pinned, root, monkeypatch):
    monkeypatch.delenv("MAKEFLAGS", raising=False)
    command = ["make", "-C", root, "--dry-run", "--always-make", target]
    assert ("constraints.txt" in subprocess.check_output(command, text=True)) is pinned
