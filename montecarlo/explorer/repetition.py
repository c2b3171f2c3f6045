"""The comment at the head of a saved file, which says how to get the explorer's figures again."""

import warnings
from contextlib import suppress

from montecarlo.errors import InputError, InputWarning
from montecarlo.files.toml_reader import parse_toml
from montecarlo.files.toml_writer import toml_value
from montecarlo.params.inventory import parameters
from montecarlo.scenario import Scenario


def how_to_repeat(file: str, baseline: Scenario, variant: Scenario, trials: int, seed: int) -> str:
    options = f"trials={trials}, seed={seed}"
    lines = [f"variant = mc.load({file!r})", f"mc.run(variant, {options})"]
    now = {each.key: each.value for each in parameters(variant)}
    back = {
        each.key: parse_toml(f"value = {toml_value(each.value)}")["value"]
        for each in parameters(baseline)
        if each.key not in now or each.value != now[each.key]
    }
    with suppress(InputError), warnings.catch_warnings():
        warnings.simplefilter("ignore", InputWarning)
        if back and variant.replace(back) == baseline:
            lines[1:] = [f"baseline = variant.replace({back!r})", f"mc.compare(baseline, variant, {options})"]
    return "# To repeat the explorer's figures:\n" + "".join(f"#   {line}\n" for line in lines)
