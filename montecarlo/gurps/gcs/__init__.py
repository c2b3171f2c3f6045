"""Characters from the files of GURPS Character Sheet (GCS)."""

from montecarlo.gurps.gcs.reader import names_a_sheet, read_sheet

__all__ = ["names_a_sheet", "read_sheet"]
