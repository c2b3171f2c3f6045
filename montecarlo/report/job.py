"""`write_report`: builds each report in its own folder, and the index of them."""

import os
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from montecarlo.errors import InputError, suggest
from montecarlo.files.toml_reader import placed
from montecarlo.report.output import editions
from montecarlo.report.output.editions import HTML, MARKDOWN
from montecarlo.report.output.fingerprint import fingerprint, has_own_code
from montecarlo.report.output.folder import Folder, digest, turn_at
from montecarlo.report.output.index import write_index
from montecarlo.report.output.status import Report, Reports
from montecarlo.report.page.builder import compose
from montecarlo.report.page.model import Page, Verdict
from montecarlo.report.sources import ReportSource, sources_of
from montecarlo.report.study.manifest import MANIFEST, manifest_of
from montecarlo.report.study.plan import StudyPlan
from montecarlo.runner.options import Method, RunOptions
from montecarlo.runner.progress import Progress

_EDITIONS = {"all": ("html", "markdown"), "html": ("html",), "markdown": ("markdown",)}
_PAGES = {"html": HTML, "markdown": MARKDOWN}
_LONGEST_NAME = 60
_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d")


def write_report(
    source: Any = None,
    out: str | os.PathLike[str] = "out",
    *,
    overrides: Mapping[str, Any] | None = None,
    method: Method | None = None,
    tactics: str | Mapping[str, Any] | None = None,
    trials: int | None = None,
    seed: int | None = None,
    workers: int = 1,
    edition: Literal["all", "html", "markdown"] | None = None,
    force: bool = False,
    check: bool = False,
    challenge: bool = False,
    progress: bool = True,
) -> Reports:
    """Write a report on a scenario, a study file, a manifest, a folder of files, or a list of those.

    With no source it writes the first report, as HTML only. `method`, `trials` and `seed` replace a study's
    own. A report whose inputs are unchanged is skipped, unless `force` is true or its scenario is your own
    class. `check` writes nothing, and says whether the Markdown editions in `out` are current. `challenge`
    tries to overturn each expectation, as if every question had `challenge = true`.

    A single source that fails raises `InputError`. Of several, the rest are built and the failure is listed.
    """
    job = Job.of(source, out, method=method, trials=trials, seed=seed, workers=workers, progress=progress,
                 tactics=tactics, challenge=challenge,
                 edition=edition, force=force, check=check)  # fmt: skip
    done = job.run(source, overrides or {})
    if len(done.reports) == 1 and done.reports[0].status == "failed":
        raise InputError(done.reports[0].problem)
    return done


@dataclass(frozen=True)
class Job:
    out: Path
    editions: Sequence[str]
    # What replaces the studies' own method, trials and seed.
    replacing: Mapping[str, Any]
    options: dict[str, Any]
    force: bool
    check: bool

    @classmethod
    def of(
        cls, source: Any, out: Any, *, edition: str | None, force: bool, check: bool, **options: Any
    ) -> "Job":
        challenge = options.pop("challenge", False)
        given: Any = {name: value for name, value in options.items() if value is not None}
        plan = RunOptions.of(given)
        edition = edition or ("markdown" if check else "html" if source is None else "all")
        if edition not in _EDITIONS:
            raise InputError(f"There is no edition {edition!r}. {suggest(str(edition), _EDITIONS)}")
        if not isinstance(out, str | os.PathLike) or os.path.isfile(out):  # noqa: PTH113 (it never raises)
            raise InputError(f"{out}: This is not a folder. Give the name of a folder to write in.")
        replacing = {name: getattr(plan, name) for name in ("method", "trials", "seed") if name in given}
        if plan.tactics:
            replacing["tactics"] = given["tactics"]
        if challenge:
            replacing["challenge"] = True
        shared = {"workers": plan.workers, "progress": plan.progress}
        return cls(Path(os.path.expanduser(out)), _EDITIONS[edition], replacing, shared, force, check)  # noqa: PTH111

    def run(self, given: Any, overrides: Mapping[str, Any]) -> Reports:
        reports: list[Report] = []
        sources = sources_of(given, overrides, self.replacing)
        for source in sources:
            taken = [each.folder for each in reports]
            try:
                reports.append(self._report(source, taken))
            except Exception as error:
                # A slip in one plugin must not stop the other studies. Alone, it keeps its traceback.
                if not isinstance(error, InputError) and len(sources) == 1:
                    raise
                cause = (
                    error if isinstance(error, InputError) else InputError(f"{type(error).__name__}: {error}")
                )
                problem = str(placed(source.path, cause) if source.path else cause)
                reports.append(
                    Report(
                        source.path.name if source.path else source.name,
                        "failed",
                        self._folder(source, taken).path,
                        problem=problem,
                    )
                )
        # A lone failure leaves the folder as it was.
        nothing = len(reports) == 1 and reports[0].status == "failed"
        with turn_at(self.out):
            if self.check or nothing or not ("html" in self.editions or Folder(self.out).is_ours(HTML)):
                return Reports(None, tuple(reports))
            try:
                return Reports(write_index(self.out, reports, alone=given is None), tuple(reports))
            except InputError as error:
                return Reports(None, tuple(reports), str(error))

    def _report(self, source: ReportSource, taken: Sequence[Path]) -> Report:
        plan = source.read()
        manifest = manifest_of(plan)
        if self.check:
            return self._checked(plan, manifest, self._folder(source, taken).path)
        entry = HTML if "html" in self.editions else MARKDOWN
        must_build = self.force or has_own_code([resolved.base for resolved in plan.questions])
        with turn_at(self.out):
            folder = self._folder(source, taken)
            # An earlier edition is kept, and so must be brought up to date.
            wanted = [each for each, name in _PAGES.items() if each in self.editions or folder.is_ours(name)]
            mark = fingerprint(manifest, wanted)
            if not must_build and folder.record.get("inputs") == mark and folder.is_whole():
                verdicts = tuple(Verdict(**each) for each in folder.record["verdicts"])
                return Report(plan.title, "skipped", folder.path, folder.path / entry, verdicts)
        page = self._page(plan)
        files = {**editions.render(page, wanted), MANIFEST: manifest}
        with turn_at(self.out):
            # Another report may have written there meanwhile.
            folder = self._folder(source, taken)
            notes = {
                "source": folder.record.get("source")
                if self._is_within(source, folder)
                else self._origin(source),
                "inputs": mark,
                "title": page.title,
                "finding": page.headline,
                "verdicts": [asdict(verdict) for verdict in page.verdicts],
            }
            folder.write(files, notes)
        return Report(plan.title, "built", folder.path, folder.path / entry, tuple(page.verdicts))

    def _checked(self, plan: StudyPlan, manifest: bytes, folder: Path) -> Report:
        """Pictures differ from one machine to the next, so they need only be there."""
        page = self._page(plan)
        files = {**editions.render(page, ["markdown"], pictures=False), MANIFEST: manifest}
        stale = [
            name
            for name, content in files.items()
            if not (folder / name).is_file()
            or (content and digest((folder / name).read_bytes()) != digest(content))
        ]
        if stale:
            problem = f"{folder}: Missing or out of date: {', '.join(stale)}. Run it again without --check."
            return Report(plan.title, "stale", folder, None, tuple(page.verdicts), problem)
        return Report(plan.title, "skipped", folder, folder / MARKDOWN, tuple(page.verdicts))

    def _page(self, plan: StudyPlan) -> Page:
        with Progress(
            len(plan.questions), "questions", shown=self.options["progress"], title=plan.title[:40]
        ) as advance:
            return compose(plan, self.options, advance)

    def _folder(self, source: ReportSource, taken: Sequence[Path]) -> Folder:
        """It is named for the source, never the title, and numbered if another source has that name."""
        letters = re.sub(r"[\W_]+", "-", unicodedata.normalize("NFC", source.name).lower())
        name = (
            letters.encode()[: 3 * _LONGEST_NAME].decode(errors="ignore")[:_LONGEST_NAME].strip("-")
            or "report"
        )
        number = 2 if _DEVICES.fullmatch(name) else 1
        while True:
            folder = Folder(self.out / (name if number == 1 else f"{name}-{number}"))
            if folder.path not in taken and not self._is_anothers(source, folder):
                return folder
            number += 1

    def _is_anothers(self, source: ReportSource, folder: Folder) -> bool:
        owner = folder.record.get("source")
        if not folder.record or owner == self._origin(source) or self._is_within(source, folder):
            return False
        # A study that has moved takes its folder with it.
        return not isinstance(owner, str) or not owner or (self.out / owner).exists()

    def _is_within(self, source: ReportSource, folder: Folder) -> bool:
        return source.path is not None and source.path.resolve() == (folder.path / MANIFEST).resolve()

    def _origin(self, source: ReportSource) -> str:
        if source.path is None:
            return ""
        try:
            return Path(os.path.relpath(source.path.resolve(), self.out.resolve())).as_posix()
        except ValueError:  # on another drive
            return str(source.path.resolve())
