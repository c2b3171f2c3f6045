import re
import sys
import zipfile
from collections import Counter
from importlib import import_module
from pathlib import Path

import pytest

import montecarlo
from tests.cli.shell import refusal, started
from tests.files.writers import workbook, written

PACKAGE = Path(montecarlo.__file__).parent
MANUAL = (Path(__file__).parents[2] / "docs" / "limits.md").read_text("utf-8")
MARCH = 'scenario = "gurps.march"\n'


def test_the_manual_gives_every_limit_and_no_other():
    """A public constant called MAX_ is a limit, and has a row in docs/limits.md."""
    modules = {
        ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts): file.read_text("utf-8")
        for file in PACKAGE.rglob("*.py")
    }
    defined = [
        (f"{module}.{name}", f"{getattr(import_module(module), name):,}")
        for module, source in modules.items()
        for names in re.findall(r"(?m)^([A-Z][A-Z_, ]*) =", source)
        for name in re.findall(r"\b(?:DEFAULT_)?MAX_\w+", names)
    ]
    stated = re.findall(r"(?m)^\| (.*) \| ([\d,]+) \|$", MANUAL)
    assert unmatched(defined, stated) == unmatched(stated, defined) == []


def unmatched(limits, others):
    """Those whose number comes more often among `limits` than among `others`."""
    spare = Counter(number for _, number in limits) - Counter(number for _, number in others)
    return [limit for limit in limits if limit[1] in spare]


def unpacks_too_far(folder):
    path = workbook(folder, Party=[["name", "st"], ["A", 9]])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings2.xml", " " * 21_000_000)
    return path


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_refusals_name_the_limit_under_a_memory_cap(tmp_path):
    import resource

    for level in range(40):  # each includes the next twice, so there are 2^40 ways down
        written(tmp_path, f"{level}.toml", f'house_rules = ["{level + 1}.toml", "{level + 1}.toml"]')
    written(tmp_path, "40.toml", "[rules]")
    written(tmp_path, "crowd.csv", "name,st\n" + "A,9\n" * 1000)
    texts = {
        "route.toml": (MARCH + f"route = [{{ hexes = {10**12} }}]", "at most 100,000"),
        "brackets.toml": (MARCH + "route = " + "[" * 100_000 + "]" * 100_000, "32 levels"),
        "tables.toml": (MARCH + "a = " + "{a = " * 100_000, "32 levels"),
        "dots.toml": (MARCH + "a." * 500_000 + "a = 1", "32 levels"),
        "digits.toml": (MARCH + "pace = " + "9" * 100_000, "too large"),
        "hex.toml": (MARCH + "pace = 0x" + "f" * 100_000, "too large"),
        "long.toml": (MARCH + "#" * 2_000_000, "2 MB"),
        "self.toml": ('house_rules = "self.toml"', "include each other"),
        "0.toml": ('house_rules = ["1.toml", "1.toml"]', "100 files"),
        "dice.toml": (MARCH + f'character.thrust = "{"(" * 100_000}"', "500"),
        "side.toml": ('scenario = "gurps.fight"\na = "crowd.csv"', "40"),
        "rows.csv": ("name,st\n" + "A,9\n" * 100_000, "5,000 rows"),
        "columns.csv": ("name,st" + "," * 1_000_000, "500,000 cells"),
    }
    causes = {written(tmp_path, name, text): cause for name, (text, cause) in texts.items()}
    causes |= {unpacks_too_far(tmp_path): "20 MB", "/dev/zero": "2 MB"}
    process = started(
        "check", *causes, text=True, env={"OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30)),
    )  # fmt: skip
    try:
        out, err = process.communicate(timeout=120)
    finally:
        process.kill()
    assert (process.returncode, out) == (2, "")
    errors = [line for line in err.splitlines() if not line.startswith("warning: ")]
    for line, (path, cause) in zip(errors, causes.items(), strict=True):
        assert path in line
        assert cause in line.replace(path, "")


def test_limits_on_the_command_line():
    assert "32 levels" in refusal("run", "gurps.march", "--set", "route=" + "[" * 100_000)
    assert "2,000,000,000" in refusal("run", "gurps.march", "--trials", "1e12")
    assert "1,000" in refusal("dice", "1000000d6")
