"""Resolves the file names in a file's settings, relative to that file."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from montecarlo.disk import StrPath
from montecarlo.params.fields import field_at
from montecarlo.params.names import fold
from montecarlo.scenario import Params


def resolve_paths(
    scenario_class: type[Params], overrides: Mapping[str, Any], folder: StrPath
) -> dict[str, Any]:
    """The overrides, with the names of sheets, rosters and house-rule files placed in `folder`.

    A list of values for one key, such as a sweep's axis, is treated item by item.
    """
    return {key: _resolved(scenario_class, str(key), value, Path(folder)) for key, value in overrides.items()}


def beside(folder: Path, name: str) -> Path:
    """The file that a file in `folder` means by this name, which may have been written on Windows."""
    return folder / os.path.expanduser(name.strip().replace("\\", "/"))  # noqa: PTH111 (it never raises)


def _resolved(model: type[Params], key: str, value: Any, folder: Path) -> Any:
    if isinstance(value, Mapping):
        return {name: _resolved(model, f"{key}.{name}", part, folder) for name, part in value.items()}
    if isinstance(value, list):
        return [_resolved(model, key, item, folder) for item in value]
    return (
        str(beside(folder, value)) if isinstance(value, str) and _is_file_name(model, key, value) else value
    )


def _is_file_name(model: type[Params], key: str, text: str) -> bool:
    if fold(key) == fold("house_rules"):
        return True
    field = field_at(model, key)
    ending = Path(text.strip()).suffix[1:2]
    return field is not None and field.group is not None and str not in field.leaves and ending.isalpha()
