import pytest

import montecarlo as mc


class Gap(mc.Scenario):
    """A d10 falls at or under 2, or under 8 at a height of 18 or from 32 to 47."""

    height: float = mc.param(60, "The roof's height", unit="in", low=0)
    nimble: bool = mc.param(False, "Whether the roof is no trouble")

    def start(self, dice):
        is_bad = not self.nimble and (self.height == 18 or 32 <= self.height < 47.25)
        return {"fell": dice.roll("1d10", "fall") <= (8 if is_bad else 2)}

    def step(self, s, dice):
        pass

    def finished(self, s):
        return True

    def metrics(self, s):
        return {"fell": mc.Metric(s.fell, "the chance of a fall")}


def swept(heights=range(12, 73, 6), **options):
    return mc.sweep(Gap(), {"height": heights, "nimble": [False, True]}, **(options or {"method": "exact"}))


def test_the_edges_lie_between_the_swept_values():
    bands = swept().bands("fell >= 50%")
    assert bands.table.to_numpy().tolist() == [[False, 18, 18, True], [False, 32, 47, True]]
    assert bands.finding() == (
        "The chance of a fall is at least 50%: when nimble is no, where height is 18 and 32 to 47 in; "
        "when nimble is yes, nowhere. The range tried is 12 to 72 in."
    )


def test_a_band_may_reach_the_ends_and_include_its_level():
    table = swept([72, 40, 20]).bands("fell <= 0.2").table
    assert table[["low", "high"]].to_numpy().tolist() == [[20, 31], [48, 72], [20, 72]]


def test_an_edge_has_the_digits_of_the_swept_values():
    assert swept([40.5, 60]).bands("fell >= 50%").table.high.tolist() == [47.2]


def test_a_sampled_edge_is_sure_only_if_its_intervals_are_clear():
    found = swept([30, 40], trials=400, seed=1)
    assert found.bands("fell >= 50%").table.sure.all()
    assert "about 32 to 40" in found.bands(f"fell >= {found.table.estimate.max()}").finding()


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("fell", "A band is"),
        ("fell >= lots", "A band is"),
        ("fel >= 1%", "'fell'"),
        ("fell >= 50", "give 0.5"),
    ],
)
def test_a_bad_condition_is_refused(condition, message):
    with pytest.raises(mc.InputError, match=message):
        swept([30]).bands(condition)


def test_a_band_needs_numbers_to_run_along():
    with pytest.raises(mc.InputError, match="plain numbers"):
        mc.sweep(Gap(), {"nimble": [False, True]}, method="exact").bands("fell >= 50%")
