"""Fresh installs outside the checkout, with no ROS and no TensorFlow."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.install

ROOT = Path(__file__).parents[2]
RUNTIME_TESTS = ("core", "features", "model_store", "recognition/words", "sources")


def run_command(*command, **options):
    result = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout[-4000:] + result.stderr[-4000:]
    return result.stdout


def find_python(*versions):
    """Return the first of `versions` that pyenv or the PATH has."""
    pyenv = Path(os.environ.get("PYENV_ROOT", "~/.pyenv")).expanduser() / "versions"
    for version in versions:
        for path in (*pyenv.glob(f"{version}.*/bin/python"), shutil.which(f"python{version}")):
            if path and not subprocess.run([path, "-V"], capture_output=True).returncode:
                return path
    pytest.skip(f"there is no Python {' or '.join(versions)} on this machine")


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A repository that holds the files of the working tree."""
    directory = tmp_path_factory.mktemp("source") / "sign_perception"
    ignored = shutil.ignore_patterns(".*", "*.egg-info", "build", "out", "__pycache__")
    shutil.copytree(ROOT, directory, ignore=ignored)
    git = ["git", "-C", directory, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for step in (["init"], ["add", "."], ["commit", "-m", "All"]):
        run_command(*git, *step)
    return directory


@pytest.mark.parametrize(
    ("versions", "origin", "numpy"),
    [(["3.10"], "wheel", "numpy<2"), (["3.13", "3.12"], "git", "numpy>=2")],
)
def test_installed_package_recognizes_a_clip_and_passes_the_runtime_tests(
    clone, clip, tmp_path, versions, origin, numpy
):
    run_command(find_python(*versions), "-m", "venv", venv := tmp_path / "venv")
    package = f"git+{clone.as_uri()}"
    if origin == "wheel":
        run_command(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", tmp_path, clone)
        (package,) = tmp_path.glob("*.whl")
    run_command(venv / "bin/pip", "install", package, numpy, "hypothesis", "pytest")
    assert not {"tensorflow", "rclpy"} & {path.name for path in venv.glob("lib/*/site-packages/*")}
    output = run_command(venv / "bin/sign-perception", "recognize", clip, cwd=tmp_path)
    assert output.endswith("please\n")

    (installed,) = venv.glob("lib/*/site-packages/sign_perception")
    sources = [path for path in (clone / "sign_perception").rglob("*") if path.is_file()]
    names = [path.relative_to(clone / "sign_perception") for path in sources]
    assert [name for name in names if not (installed / name).exists()] == []

    shutil.copytree(clone / "test", tmp_path / "test")
    shutil.copy(clone / "setup.cfg", tmp_path)
    tests = [f"test/{name}" for name in RUNTIME_TESTS]
    run_command(venv / "bin/pytest", "-q", "-m", "not data", *tests, cwd=tmp_path)


def test_pip_of_the_system_python_installs_the_command(clone, tmp_path):
    """Debian 12 has pip 23.0, which would run `setup.py install` without pyproject.toml."""
    run_command(sys.executable, "-m", "venv", venv := tmp_path / "venv")
    run_command(venv / "bin/pip", "install", "pip==23.0.1")
    run_command(venv / "bin/pip", "install", "--no-deps", clone)
    assert (venv / "bin/sign-perception").is_file()


@pytest.mark.parametrize("version", ["3.10", "3.12", "3.13", "3.14"])
def test_robot_requirements_have_a_numpy_wheel_for_each_ros_python(tmp_path, version):
    """pip evaluates markers for the running interpreter, so they are evaluated here."""
    from packaging.requirements import Requirement

    lines = (ROOT / "requirements/robot.txt").read_text().splitlines()
    requirements = [Requirement(line) for line in lines if line.startswith("numpy")]
    (numpy,) = (r for r in requirements if r.marker.evaluate({"python_version": version}))
    target = ["--python-version", version, "--only-binary=:all:", "--dest", tmp_path]
    run_command(sys.executable, "-m", "pip", "download", *target, f"numpy{numpy.specifier}")
    assert any(tmp_path.glob("numpy-*.whl"))
