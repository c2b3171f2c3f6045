"""Studies, and the report pages made from them."""

from montecarlo.report.job import write_report

__all__ = ["write_report"]
