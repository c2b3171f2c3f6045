"""Scenario files, house-rule files and rosters, read into validated objects."""

from montecarlo.files.house_rules import HouseRules, load_house_rules
from montecarlo.files.loading import load
from montecarlo.files.paths import resolve_paths
from montecarlo.files.rosters import load_roster
from montecarlo.files.scenario_text import scenario_toml
from montecarlo.files.toml import read_toml

__all__ = [
    "HouseRules",
    "load",
    "load_house_rules",
    "load_roster",
    "read_toml",
    "resolve_paths",
    "scenario_toml",
]
