"""Spreads tasks over this machine's processes, or over a Dask cluster, and returns their answers in order."""

import ctypes
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, contextmanager, suppress
from functools import cache
from typing import Any, Self, TypeVar

from montecarlo.engine.sampler import forecast
from montecarlo.errors import InputError, InputWarning
from montecarlo.params.model import Params
from montecarlo.version import __version__

T = TypeVar("T")
# A task's answer, its warnings, and the work that numpy did for it.
_Reply = tuple[Any, list[tuple[type[Warning], str]], float]

CONNECT_SECONDS = _PATIENCE_SECONDS = 10.0
_MAX_DEATHS = 3
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
# A task is long enough to repay recording the rules again, and short enough to be lost cheaply.
_MIN_TRIALS_A_TASK = 1 << 15
# Catching warnings is not safe across the threads of a Dask worker.
_ONE_AT_A_TIME = threading.Lock()


class WorkerError(ChildProcessError):
    """Workers were lost, so there is no result. A short count is never returned in its place."""


class WorkerPool:
    """Runs tasks in this process, in `workers` processes, or on the cluster at `scheduler`."""

    def __init__(self, workers: int = 1, scheduler: str | None = None) -> None:
        self.size = workers
        if workers > 2:
            from joblib import cpu_count

            # Unlike os.cpu_count, it heeds CPU affinity and a container's quota.
            self.size = min(workers, max(2, cpu_count()))
        self._scheduler = scheduler
        self._client: Any = None

    def __enter__(self) -> Self:
        if self._scheduler is not None:
            self._client = _connected(self._scheduler)
            self.size = max(1, len(self._client.nthreads()))
        return self

    def __exit__(self, *_: object) -> None:
        if self._client is not None:
            self._client.close()

    @property
    def is_alone(self) -> bool:
        return self.size == 1 and self._scheduler is None

    def shares(self, trials: range, chunk: int) -> list[range]:
        """The trials in equal parts, so many that each worker gets the same number."""
        turns = -(-len(trials) // (self.size * chunk))
        count = max(1, min(self.size * turns, len(trials) // min(chunk, _MIN_TRIALS_A_TASK)))
        return [trials[len(trials) * n // count : len(trials) * (n + 1) // count] for n in range(count)]

    def each(
        self, work: Callable[..., T], tasks: Sequence[tuple[Any, ...]], take: Callable[[int, T], Any]
    ) -> None:
        """Call `take(number, work(*task))` for each task in order, holding only a few answers at a time."""
        if self._client is None and (self.size == 1 or len(tasks) < 2):
            for number, task in enumerate(tasks):
                take(number, work(*task))
            return
        send = self._on_processes if self._client is None else self._on_cluster
        warned: set[tuple[type[Warning], str]] = set()
        with warnings.catch_warnings(), closing(send(work, tasks)) as answers:
            warnings.filterwarnings("ignore", r"\d+ tasks ", UserWarning, "joblib")  # on stopping early
            # loky replaces a worker that has grown, between tasks, and nothing is lost.
            warnings.filterwarnings("ignore", "A worker stopped while", UserWarning, "joblib")
            for number, (answer, raised, seconds) in enumerate(answers):
                forecast.LEDGER.spend(seconds)
                for category, message in raised:
                    if (category, message) not in warned:
                        warned.add((category, message))
                        warnings.warn(message, category, stacklevel=2)
                if isinstance(answer, InputError):
                    raise answer
                take(number, answer)

    def _on_processes(
        self, work: Callable[..., Any], tasks: Sequence[tuple[Any, ...]]
    ) -> Generator[Any, None, None]:
        from joblib import Parallel, delayed

        done = deaths = 0
        parcels = _packed(work, tasks)
        tether = {"initializer": _end_with_parent, "initargs": (_lifeline()[0],)}
        while done < len(tasks):
            try:
                with Parallel(self.size, backend="loky", return_as="generator", **tether) as parallel:
                    with _sigint_blocked():
                        answers = parallel(delayed(_unpack_and_do)(parcel) for parcel in parcels[done:])
                    with closing(answers):
                        for answer in answers:
                            done += 1
                            yield answer
            except BrokenProcessPool as error:
                deaths += 1
                if deaths == _MAX_DEATHS:
                    raise WorkerError(
                        f"Workers died {deaths} times, so there is no result. They may be short of memory: "
                        "try fewer workers, or workers=1 to see the fault itself."
                    ) from error
                warnings.warn("A worker died, so its trials are being run again.", InputWarning, stacklevel=2)

    def _on_cluster(
        self, work: Callable[..., Any], tasks: Sequence[tuple[Any, ...]]
    ) -> Generator[Any, None, None]:
        sent: deque[Any] = deque()
        try:
            for parcel in _packed(work, tasks):
                sent.append(self._client.submit(_do_on_cluster, parcel, __version__, pure=False))
                if len(sent) > 4 * self.size:
                    yield self._awaited(sent.popleft())
            while sent:
                yield self._awaited(sent.popleft())
        finally:
            for future in sent:
                future.release()

    def _awaited(self, future: Any) -> Any:
        """Dask reruns a dead worker's tasks by itself, but would wait for ever if none were left."""
        from distributed import KilledWorker

        idle = 0
        while idle < _MAX_DEATHS:
            try:
                try:
                    return future.result(timeout=_PATIENCE_SECONDS)
                except TimeoutError:
                    idle = 0 if self._client.nthreads() else idle + 1
            except (KilledWorker, CancelledError, ConnectionError) as error:
                raise WorkerError(
                    f"The cluster at {self._scheduler} lost a task for good, so there is no result: {error}"
                ) from error
            except ImportError as error:
                raise InputError(
                    f"The workers at {self._scheduler} lack a module: {error}. Install the same versions of "
                    "Python and of this package on each."
                ) from error
        raise WorkerError(
            f"The cluster at {self._scheduler} has no workers. Start some: `dask worker {self._scheduler}`."
        )


def _connected(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "A scheduler needs Dask, which is not installed. In this project's folder, run "
            "`pip install '.[cluster]'`. To use this machine's cores alone, give workers in its place."
        ) from None
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call,unused-ignore]
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address!r} ({error}). Give the address that `dask scheduler` "
            "prints, such as tcp://127.0.0.1:8786."
        ) from None


@cache
def _lifeline() -> tuple[Any, Any]:
    """A pipe that is never written to. Only this process holds its writing end, which closes when it dies."""
    return multiprocessing.Pipe(duplex=False)


def _end_with_parent(lifeline: Any) -> None:
    """Make a worker exit, busy or idle, when its parent has gone. A killed parent cannot stop it."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _sigint_blocked() -> Iterator[None]:
    """Processes started here ignore Ctrl-C. This one handles it, and stops them without a traceback each."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # starting it would lift the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _packed(work: Callable[..., Any], tasks: Sequence[tuple[Any, ...]]) -> list[bytes]:
    """Users' own scenarios travel as code: a worker may not have their file, or may hold an older one."""
    import cloudpickle

    names = {name for name in _homes(Params) if name.partition(".")[0] != "montecarlo"}
    names -= {"__main__", *cloudpickle.list_registry_pickle_by_value()}
    modules = [sys.modules[name] for name in names if getattr(sys.modules.get(name), "__name__", "") == name]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return [cloudpickle.dumps((work, task)) for task in tasks]
    except (TypeError, pickle.PicklingError) as error:
        raise InputError(
            f"This scenario cannot be sent to workers ({error}). Keep open files and the like out of it, "
            "or use workers=1."
        ) from None
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def _homes(group: type) -> set[str]:
    return {group.__module__}.union(*map(_homes, group.__subclasses__()))


def _do_on_cluster(parcel: bytes, version: str) -> _Reply:
    if version != __version__:
        complaint = f"A worker has version {__version__} of this package. Install {version} on each."
        return InputError(complaint), [], 0
    # Dask has glibc hand back freed memory at once, and the page faults then cost more than the dice.
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_TRIM_THRESHOLD, 64 << 20)
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
    return _unpack_and_do(parcel)


def _unpack_and_do(parcel: bytes) -> _Reply:
    with _ONE_AT_A_TIME, warnings.catch_warnings(record=True) as raised:
        work, task = pickle.loads(parcel)
        forecast.LEDGER.may_advise, before = False, forecast.LEDGER.spent  # the process that asked advises
        try:
            answer = work(*task)
        except InputError as error:  # sent as an answer, so that it arrives without a remote traceback
            answer = error
        seconds = forecast.LEDGER.spent - before
    return answer, list(dict.fromkeys((each.category, str(each.message)) for each in raised)), seconds
