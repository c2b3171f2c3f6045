import pytest

from montecarlo.engine.sampler import forecast


@pytest.fixture(autouse=True)
def _fresh_ledger(monkeypatch):
    """So that the tests before it cannot change which back end a test gets."""
    monkeypatch.setattr(forecast, "LEDGER", forecast.Ledger(may_advise=False))
