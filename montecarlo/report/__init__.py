"""Studies, their pages, and the notebook explorer."""

from montecarlo.report.job import write_report
from montecarlo.report.planning import is_study, read_study

__all__ = ["is_study", "read_study", "write_report"]
