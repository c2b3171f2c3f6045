"""Scenario files, house-rule files and rosters, read into validated objects."""

from montecarlo.files.house_rules import HouseRules, load_house_rules
from montecarlo.files.loader import load
from montecarlo.files.paths import resolve_paths
from montecarlo.files.rosters import load_roster
from montecarlo.files.toml_reader import read_toml
from montecarlo.files.toml_writer import scenario_toml

__all__ = [
    "HouseRules",
    "load",
    "load_house_rules",
    "load_roster",
    "read_toml",
    "resolve_paths",
    "scenario_toml",
]
