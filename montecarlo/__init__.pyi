# isort: skip_file
from . import adnd as adnd, gurps as gurps, shattered as shattered
from .balance import (
    best_tactics as best_tactics,
    compare as compare,
    sensitivity as sensitivity,
    sweep as sweep,
    tune as tune,
)
from .dice import Dice as Dice
from .errors import InputError as InputError, InputWarning as InputWarning
from .explorer import explore as explore
from .files import load as load, load_house_rules as load_house_rules, load_roster as load_roster
from .report import write_report as write_report
from .runner.api import play as play, run as run
from .runner.result import Result as Result
from .scenario.chain import Chain as Chain
from .scenario import (
    Column as Column,
    Counter as Counter,
    Metric as Metric,
    Params as Params,
    Roller as Roller,
    Scenario as Scenario,
    State as State,
    Tactic as Tactic,
    all_of as all_of,
    any_of as any_of,
    chosen as chosen,
    clamp as clamp,
    maximum as maximum,
    minimum as minimum,
    param as param,
    pick as pick,
    when as when,
    where as where,
    words as words,
)

__version__: str
