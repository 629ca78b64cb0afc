"""The package as it is installed, away from the checkout. Its dependencies are the ones that the tests run on."""

import os
import subprocess
import sys
from pathlib import Path
from shutil import which

import pytest

from platform_tests.home import BIN
from platform_tests.services import needs

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
UV = which("uv", path=f"{BIN}{os.pathsep}{os.environ['PATH']}")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=400, **options)
    assert done.returncode == 0, done.stderr
    return done


def install(source, target):
    run(UV, "pip", "install", "--python", sys.executable, "--no-deps", "--target", target, source)
    return {path.relative_to(target) for path in (target / "nightaudit").rglob("*")}


def test_a_wheel_holds_what_an_install_from_git_does_and_runs_the_demo(tmp_path):
    needs(UV and (ROOT / ".git").exists(), "needs uv and a git checkout")
    run("git", "clone", ROOT, tmp_path / "clone")
    run(UV, "build", "--wheel", "--out-dir", tmp_path, tmp_path / "clone")
    from_wheel = install(next(tmp_path.glob("*.whl")), tmp_path / "installed")
    assert install(f"git+{(tmp_path / 'clone').as_uri()}", tmp_path / "from_git") == from_wheel

    away = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path / "installed")}}
    where = run(sys.executable, "-c", "from nightaudit.tables import SQL_ROOT; print(SQL_ROOT)", **away)
    assert where.stdout.startswith(str(tmp_path / "installed"))

    demo = run(tmp_path / "installed/bin/nightaudit", "demo", "--home", "demo", "--no-ui", **away)
    assert "No check is failing" in demo.stdout
    assert "Its status in processed.reservations: cancelled" in demo.stdout
    assert "Warning" not in demo.stderr
    assert (tmp_path / "demo/report.html").exists()
