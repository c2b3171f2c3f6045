"""95% intervals for sampled figures, and their formatting."""

from montecarlo.stats.digits import format_estimate, format_figures
from montecarlo.stats.intervals import Estimate, chance_interval, mean_interval

__all__ = ["Estimate", "chance_interval", "format_estimate", "format_figures", "mean_interval"]
