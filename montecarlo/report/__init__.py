"""Studies, their pages, and the notebook explorer."""

from montecarlo.report.job import write_report

__all__ = ["write_report"]
