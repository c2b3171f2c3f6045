"""Answers compare and sensitivity questions, through the balancing verbs."""

from dataclasses import replace

from montecarlo.balance import compare, sensitivity
from montecarlo.balance.perturbations import steps_of
from montecarlo.display import TextTable
from montecarlo.engine.program.metrics import UNFINISHED
from montecarlo.errors import InputError, under_key
from montecarlo.findings import charts, phrases
from montecarlo.findings.changes import SIDES
from montecarlo.findings.estimates import BASE, DIFFERENCE, Measure, Numbers
from montecarlo.findings.finding import DataTable
from montecarlo.params.names import NameTable
from montecarlo.report.questions.context import Answer, Context, blank_numbers, distinct, how_found, joined
from montecarlo.report.study.plan import ResolvedQuestion

_MAX_UNASKED = 5


def blank_comparison(resolved: ResolvedQuestion) -> Numbers:
    return blank_numbers(
        resolved, axes=SIDES, takes_thresholds=False, is_difference=lambda cell: cell == (DIFFERENCE,)
    )


def answer_comparison(context: Context) -> Answer:
    base, variant = context.resolved.base, context.resolved.scenarios[0]
    measures = context.measures([name for name in context.blank.metrics if name != UNFINISHED][:_MAX_UNASKED])
    names = [each.metric for each in distinct([*measures, *context.quoted])]
    found = compare(base, variant, metric=names, **context.options)
    for why in filter(None, map(found.contrast.why_not, names)):
        raise InputError(why)
    numbers = context.labelled(found.numbers)
    numbers = replace(numbers, metrics=NameTable({name: numbers.metrics[name] for name in names}))
    wanted = list(map(numbers.measure, names))
    chart = found.chart(numbers, wanted[: len(measures)])
    table = comparison_table(context.title, numbers, wanted)
    how = how_found([found.method], context.plan, paired=True)
    return Answer(numbers, chart.sentence, [chart], [table], how, found.run_notes(numbers))


def comparison_table(title: str, numbers: Numbers, measures: list[Measure]) -> DataTable:
    rows = [
        [
            numbers.label(each.metric),
            *(
                phrases.full(numbers.read(cell, each), each.info, difference=numbers.is_difference(cell))
                for cell in numbers.cells()
            ),
        ]
        for each in measures
    ]
    turned = charts.table(title, numbers, measures)
    header = ["metric", *map(numbers.label, numbers.axes["of"])]
    return replace(turned, sheet=TextTable(title, header, rows, turned.sheet.notes, (1, 2, 3)))


def blank_sensitivity(resolved: ResolvedQuestion) -> Numbers:
    with under_key("only"):
        steps = steps_of(resolved.base, resolved.question.only)
    return blank_numbers(
        resolved,
        axes={"change": [step.name for step in steps]},
        default=(BASE,),
        takes_thresholds=False,
        is_difference=lambda cell: cell != (BASE,),
    )


def answer_sensitivity(context: Context) -> Answer:
    base, only, measures = context.resolved.base, context.resolved.question.only, context.measures(())
    found = {
        each.metric: sensitivity(base, each.metric, only=only or None, **context.options)
        for each in distinct([*measures, *context.quoted])
    }
    numbers = replace(
        context.blank,
        metrics=NameTable({name: each.numbers.metrics[name] for name, each in found.items()}),
        read=lambda cell, each: found[each.metric].numbers.read(cell, each),
    )
    figures, tables = [], []
    for measure in (numbers.measure(each.metric) for each in measures):
        each = found[measure.metric]
        figures.append(each.chart(numbers, [measure]))
        title = f"What moves {measure.info.meaning} from {phrases.brief(each.base, measure.info)}"
        tables.append(DataTable(replace(each.sheet(), title=title), each.table))
    how = how_found((each.method for each in found.values()), context.plan)
    return Answer(
        numbers,
        joined([figure.sentence for figure in figures]),
        figures,
        tables,
        how,
        [note for each in found.values() for note in each.run_notes()],
    )
