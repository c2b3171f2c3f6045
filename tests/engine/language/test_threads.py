"""Rules that are recorded off the main thread, as on a Dask worker."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

import montecarlo as mc
from montecarlo.engine.language.validation import vetted
from tests.balance.scenarios import Throw


class Lucky(Throw):
    def start(self, dice):
        return {"hit": random.random() < 0.5, "sum": mc.Counter()}


def test_a_draw_by_other_code_is_not_blamed_on_the_rules():
    def record():
        with vetted(Throw()):
            random.random()
        return "recorded"

    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(record).result() == "recorded"


def test_a_draw_by_the_rules_is_still_refused():
    with ThreadPoolExecutor(1) as thread, pytest.raises(mc.InputError, match="own random numbers"):
        thread.submit(mc.run, Lucky(), trials=10).result()
