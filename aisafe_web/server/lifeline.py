"""Tie a child process to its parent, so that even a SIGKILL leaves nothing running."""

import multiprocessing
import os
import signal
import threading
import time


def end_with_parent(grace_s: float) -> None:
    """When the parent is gone, send this process SIGTERM, and exit `grace_s` later regardless."""
    parent = multiprocessing.parent_process()
    if parent is None:
        raise RuntimeError("Only a process that multiprocessing started has a parent to watch.")

    def watch() -> None:
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(grace_s)
        os._exit(1)

    threading.Thread(target=watch, name="lifeline", daemon=True).start()
