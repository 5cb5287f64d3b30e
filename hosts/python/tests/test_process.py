"""What a long-running program relies on: threads, signals, forks, memory, and advice where there is no driver."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import farview
import numpy as np
import pytest


def test_ctrl_c_stops_a_step_while_other_threads_run(yard: farview.Scene) -> None:
    # Whole, the step would take far longer than the thread waits. That thread runs only if the GIL is free.
    batch = farview.Batch(yard, 200_000, size=(16, 16), shadow_size=1024, validate=True)
    expected = batch.render(worlds=[0]).color
    before = batch.statistics["submissions"]
    # A shell's background job starts with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        batch.render()
    assert batch.statistics["submissions"] - before < 1000
    assert np.array_equal(batch.render(worlds=[0]).color, expected)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_gets_an_error(yard: farview.Scene) -> None:
    batch = farview.Batch(yard, size=(8, 8), validate=True)
    picture = batch.render()
    child = os.fork()
    if child == 0:
        signal.alarm(20)
        try:
            batch.render()
        except farview.Error as error:
            del batch, picture
            os._exit(0 if "fork" in str(error) else 2)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
    assert np.array_equal(batch.render().color, picture.color)


def test_threads_share_a_device(yard: farview.Scene) -> None:
    results = []

    def draw() -> None:
        results.append(farview.Batch(yard, 2, size=(16, 16), validate=True).render().color)

    threads = [threading.Thread(target=draw) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(results) == 4 and all(np.array_equal(result, results[0]) for result in results)


def test_making_and_dropping_batches_leaves_memory_level(yard: farview.Scene) -> None:
    levels = set()
    for index in range(40):
        batch = farview.Batch(yard, 2, size=(16, 16), validate=True)
        batch.render()
        statistics = batch.statistics
        if index > 2:
            levels.add((statistics["live_resources"], statistics["gpu_bytes"]))
    assert len(levels) == 1


def test_without_a_driver_the_error_says_what_to_install(tmp_path: Path) -> None:
    environment = {**os.environ, "VK_DRIVER_FILES": str(tmp_path / "none.json")}
    program = "import farview; farview.render(farview.Scene())"
    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True, check=False)
    assert "farview.Error" in done.stderr and "install your GPU's Vulkan driver" in done.stderr
