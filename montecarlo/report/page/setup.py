"""The settings that a question's figures most depend on, defaults included, to be shown beside them."""

from montecarlo.findings.estimates import Numbers
from montecarlo.params.inventory import Parameter
from montecarlo.report.page.appendix import is_rule, parameters_of, value_text
from montecarlo.report.study.plan import ResolvedQuestion
from montecarlo.runner.options import RunOptions

_MOST = 12


def setup(resolved: ResolvedQuestion, numbers: Numbers) -> list[tuple[str, str]]:
    """The scenario's main parameters and those that were set, less any that the question varies."""
    base, scenarios = resolved.base, resolved.scenarios
    if resolved.question.kind == "compare":
        scenarios = [base, *scenarios]
    if tactics := RunOptions.of(resolved.options).tactics:
        scenarios = [*scenarios, tactics.game(base)]
    cases = [{each.key: each.in_force for each in parameters_of(case)} for case in scenarios]
    fixed = {
        each.key: each
        for each in parameters_of(scenarios[0])
        if each.in_force not in (None, "", ()) and all(case.get(each.key) == each.in_force for case in cases)
    }
    main = base.main_parameters or [key for key in fixed if "." not in key]
    keys = [key for key in main if key in fixed and not is_rule(fixed[key])]
    keys += [key for key, each in fixed.items() if _was_set(each)]
    return [
        (numbers.label(key), numbers.name(value_text(fixed[key].in_force, fixed[key])))
        for key in list(dict.fromkeys(keys))[:_MOST]
    ]


def _was_set(parameter: Parameter) -> bool:
    return parameter.value not in (None, parameter.default) and not parameter.key.endswith(".name")
