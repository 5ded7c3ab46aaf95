"""
Python runs this at start-up when its folder is on PYTHONPATH. In a worker, it puts faults into the making of artifacts.

The file that SABOTAGE names holds the order, which a test can change while a job runs. All else is the real thing.
"""

import errno
import itertools
import os
import signal
import sys
import time
from pathlib import Path


def order():
    return Path(os.environ["SABOTAGE"]).read_text()


def obey(name, real, context, tick):
    import numpy as np

    from data.store import folders
    from models.embeddings.embedding import Embedding

    with Path(os.environ["SABOTAGE"]).with_suffix(".log").open("a") as log:
        print(os.getpid(), context.run.key, name, file=log)
    for step in itertools.takewhile(lambda _: order() == "hold", itertools.count(1)):
        tick(0.5, 1 / step)
        time.sleep(0.05)
    match order():
        case "train":
            return real(context, tick)
        case "raise":
            raise ZeroDivisionError("the planted fault")
        case "exhaust memory":
            np.ones(2**55)
        case "diverge":
            Embedding("taste", *np.full((4, 3, 2), np.nan))
        case "be killed":
            os.kill(os.getpid(), signal.SIGKILL)
        case "hang":
            time.sleep(3600)
        case "fill the disk":
            fail_next_flush()
    return folders.read(Path(os.environ["SABOTAGE_RUN"]) / name)


def fail_next_flush():
    real = os.fsync

    def fsync(_):
        os.fsync = real
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    os.fsync = fsync


def install():
    from functools import partial

    from models.training import pipeline

    def builder(name, find=pipeline._builder):
        stage, real = find(name)
        return stage, partial(obey, name, real)

    pipeline._builder = builder
    pipeline.warm_up = pipeline.expect = lambda *_: None


if {"server.jobs.process", "worker", "--billiard-fork"} & set(sys.orig_argv):
    if order() == "crash at start":
        os.kill(os.getpid(), signal.SIGKILL)
    install()
