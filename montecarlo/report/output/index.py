"""The page to open first: a list of a folder's reports, or the report itself if there is only one."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from montecarlo.report.output import editions
from montecarlo.report.output.editions import HTML
from montecarlo.report.output.folder import Folder
from montecarlo.report.output.status import Report


def write_index(out: Path, reports: Sequence[Report], *, alone: bool) -> Path:
    """This job's reports come first, then those of earlier jobs. `alone` leaves the earlier ones out."""
    problems = {each.folder: each for each in reports if each.status == "failed"}
    earlier = [] if alone or not out.is_dir() else sorted(out.iterdir())
    folders = [Folder(path) for path in dict.fromkeys([*(each.folder for each in reports), *earlier])]
    listed = [folder for folder in folders if folder.path in problems or _has_page(folder)]
    if len(listed) == 1 and not problems:
        page = editions.standing_alone((listed[0].path / HTML).read_bytes())
    else:
        page = editions.index([_entry(folder, problems.get(folder.path)) for folder in listed])
    Folder(out).write({HTML: page}, {})
    return out / HTML


def _has_page(folder: Folder) -> bool:
    return "title" in folder.record and HTML in folder.files and (folder.path / HTML).is_file()


def _entry(folder: Folder, failure: Report | None) -> dict[str, Any]:
    link = f"{quote(folder.path.name)}/{HTML}" if _has_page(folder) else ""
    if failure:
        return {"title": failure.title, "link": link, "error": failure.problem}
    return {"finding": "", "verdicts": [], **folder.record, "link": link, "error": ""}
