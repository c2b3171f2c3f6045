import os
import signal
import socket
import subprocess
import sys
import time
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import montecarlo as mc
from montecarlo.engine.sampler.sampler import Sampler
from montecarlo.gurps import March
from montecarlo.runner import workers
from tests.balance.scenarios import Throw
from tests.engine.back_ends import choose, needs_fast

TRIALS = 70_001


class Away(Throw):
    """Leaves a file for each worker that it reaches, and may misbehave there."""

    folder: str
    home: int = os.getpid()
    trouble: str = ""

    def start(self, dice):
        if os.getpid() != self.home:
            first = not any(Path(self.folder).iterdir())
            Path(self.folder, str(os.getpid())).touch()
            if self.trouble == "always dies" or (self.trouble == "dies once" and first):
                os._exit(1)
            if self.trouble == "warns":
                warnings.warn("Far from home.", mc.InputWarning, stacklevel=1)
            if self.trouble == "refuses":
                raise mc.InputError("Not here.")
        return super().start(dice)


def tables(**pool):
    options, march = {"seed": 5, "trials": TRIALS, **pool}, March()
    return [
        mc.run(march, **options).outcomes,
        mc.run(march, precision={"collapsed": 0.002}, seed=5, **pool).summary(),
        mc.sweep(march, {"pace": range(3, 8)}, **options).table,
        mc.sweep(march, {"pace": [3, 4]}, **options).table,
        mc.sweep(march, {"pace": [3, 4]}, method="exact", **options).table,
        mc.compare(march, {"pace": 3}, **options).table,
        mc.tune(Throw(), {"chance": range(28, 33)}, maximize="pay", at_most={"hit": 0.315}, **options).table,
        mc.sensitivity(Throw(bonuses=[0] * 10), "pay", **options).table,
    ]


@pytest.fixture(scope="module")
def alone():
    return tables()


@pytest.fixture(scope="module")
def cluster():
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=2,
        threads_per_worker=2,
        host="127.0.0.1",
        protocol="tcp://",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    ) as running:
        yield running.scheduler_address


@pytest.fixture(params=["processes", "dask"])
def pool(request):
    return (
        {"workers": 2} if request.param == "processes" else {"scheduler": request.getfixturevalue("cluster")}
    )


def test_every_table_is_identical_whoever_does_the_work(alone, pool):
    assert [one.equals(other) for one, other in zip(alone, tables(**pool), strict=True)] == [True] * 8


@needs_fast
def test_workers_compile_a_long_run_and_count_the_same_trials(pool, monkeypatch):
    def share(trials):
        sampler = Sampler(mc.load("gurps.fight"), 1)
        return sampler.tally(trials).margin("seconds"), sampler.is_native

    shares, answers = [range(400_000), range(400_000, 800_000)], {}
    with workers.WorkerPool(**pool) as running:
        running.each(share, [(trials,) for trials in shares], answers.__setitem__)
    assert [is_native for _, is_native in answers.values()] == [True, True]
    choose("numpy", monkeypatch)
    assert np.array_equal(answers[1][0], share(shares[1])[0])


def test_warnings_and_refusals_come_home(tmp_path, pool):
    with pytest.warns(mc.InputWarning, match="Far from home") as raised:
        mc.run(Away(folder=str(tmp_path), trouble="warns"), trials=TRIALS, **pool)
    assert sum("Far from home" in str(each.message) for each in raised) == 1
    with pytest.raises(mc.InputError, match=r"^Not here\.$"):
        mc.run(Away(folder=str(tmp_path), trouble="refuses"), trials=TRIALS, **pool)


@pytest.mark.filterwarnings("ignore:A worker died")
def test_a_killed_workers_trials_are_run_again(tmp_path, pool):
    result = mc.run(Away(folder=str(tmp_path), trouble="dies once"), trials=TRIALS, seed=1, **pool)
    assert len(list(tmp_path.iterdir())) >= 2
    assert result.trials == TRIALS
    assert result.summary().equals(mc.run(Throw(), trials=TRIALS, seed=1).summary())


def test_workers_that_keep_dying_are_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "_MAX_DEATHS", 2)
    with pytest.warns(mc.InputWarning, match="died"), pytest.raises(workers.WorkerError, match="no result"):
        mc.sweep(Away(folder=str(tmp_path), trouble="always dies"), {"chance": range(4)}, workers=2)


SCRIPT = """
import multiprocessing, os, pathlib, sys
import montecarlo as mc

class Coin(mc.Scenario):
    def start(self, dice):
        pathlib.Path(f"{os.getpid()}.pid").touch()
        return {"heads": dice.roll("1d2", "toss") == 1}
    def step(self, s, dice): pass
    def finished(self, s): return True
    def metrics(self, s): return {"heads": s.heads}

if __name__ == "__main__":
    multiprocessing.set_start_method("spawn")
    one, two = (mc.run(Coin(), trials=70_000, seed=1, workers=n).summary() for n in (1, 2))
    print(one.equals(two), flush=True)
    try:
        while True:
            mc.run(Coin(), trials=2e9, workers=2)
    except KeyboardInterrupt:
        sys.exit(130)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="It signals a process group, as a terminal does.")
def test_a_script_works_under_spawn_and_ctrl_c_stops_it_and_its_workers(tmp_path):
    (tmp_path / "coin.py").write_text(SCRIPT)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    hearing = "import runpy, signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    command = [sys.executable, "-c", f"{hearing}; runpy.run_path('coin.py', run_name='__main__')"]
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True, **pipes) as script:
        try:
            assert script.stdout.readline() == "True\n"
            time.sleep(0.3)
            os.killpg(script.pid, signal.SIGINT)
            # The workers hold these pipes too, so this returns only when they have all gone.
            _, complaints = script.communicate(timeout=60)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(script.pid, signal.SIGKILL)
    assert (script.returncode, complaints) == (130, "")
    assert len(list(tmp_path.glob("*.pid"))) >= 2


@pytest.mark.skipif(sys.platform == "win32", reason="It uses a process group to clear up.")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_workers_end_with_a_script_that_is_killed(tmp_path, name):
    (tmp_path / "coin.py").write_text(SCRIPT)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, "coin.py"], cwd=tmp_path, start_new_session=True, **pipes
    ) as script:
        try:
            assert script.stdout.readline() == "True\n"
            script.send_signal(getattr(signal, name))
            # The workers hold these pipes too, so this returns only when they have all gone.
            script.communicate(timeout=60)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(script.pid, signal.SIGKILL)
    assert script.returncode == -getattr(signal, name)
    assert len(list(tmp_path.glob("*.pid"))) >= 2


def test_workers_are_capped_by_the_cores_allowed_and_not_by_the_machines(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr("joblib.cpu_count", lambda: 3)
    assert [workers.WorkerPool(asked).size for asked in (1, 2, 3, 32)] == [1, 2, 3, 3]


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(mc.InputError, match=r"No Dask scheduler answers at 'tcp://127\.0\.0\.1"):
            mc.run(Throw(), scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")


def test_a_cluster_with_no_workers_is_reported(monkeypatch):
    from distributed import LocalCluster

    monkeypatch.setattr(workers, "_PATIENCE_SECONDS", 0.05)
    options = {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=0, host="127.0.0.1", protocol="tcp://", **options) as empty:
        with pytest.raises(workers.WorkerError, match="has no workers"):
            mc.run(Throw(), scheduler=empty.scheduler_address)


def test_without_dask_the_message_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(mc.InputError, match=r"\[cluster\]"):
        mc.run(Throw(), scheduler="never used")


@pytest.mark.parametrize(
    "options", [{"workers": 0}, {"workers": 1.5}, {"workers": True}, {"scheduler": 8786}]
)
def test_bad_options_are_refused(options):
    with pytest.raises(mc.InputError, match=next(iter(options))):
        mc.run(Throw(), **options)


@pytest.mark.parametrize("count", [1, 40_000, 70_001, 10**9 + 7])
def test_shares_hold_each_trial_once(count):
    shares = workers.WorkerPool(2).shares(range(5, 5 + count), 1 << 17)
    assert [5, *(share.stop for share in shares)] == [*(share.start for share in shares), 5 + count]
