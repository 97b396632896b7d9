"""A progress bar that leaves the caller free to start processes in any way afterwards."""

import threading

from tqdm import tqdm


class Progress(tqdm):  # type: ignore[type-arg]
    monitor_interval = 0  # A monitor thread would outlive the bar, and make forking unsafe.
    _lock = threading.RLock()  # tqdm's own lock fixes the start method of multiprocessing.
