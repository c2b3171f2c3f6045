"""Studies, their pages, and the notebook explorer."""

from montecarlo.report.explorer import explore
from montecarlo.report.job import write_report

__all__ = ["explore", "write_report"]
