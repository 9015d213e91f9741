"""Child processes for faults that the tests' own process must not suffer. They are forked from a
server that has the modules loaded, so one costs milliseconds. Linux only."""

import ctypes
import importlib.util
import multiprocessing
import multiprocessing.forkserver
import os
import resource
import signal
import struct
import sys
import traceback
from functools import cache
from pathlib import Path
from unittest.mock import patch

LIBC = ctypes.CDLL(None, use_errno=True)


def in_child(function, *arguments, seconds=120, megabytes=None):
    """What a function of a test module returns, or None if it was killed by `kill_after`.
    `seconds` of CPU time, and `megabytes` of memory more than it starts with, are its caps."""
    context = _server()
    ours, theirs = context.Pipe(duplex=False)
    called = function.__code__.co_filename, function.__name__, arguments
    child = context.Process(
        target=_call, args=(theirs, dict(os.environ), seconds, megabytes, *called)
    )
    child.start()
    theirs.close()
    try:
        assert ours.poll(600), "the child hangs"
        failure, result = ours.recv()
    except EOFError:
        child.join()
        assert child.exitcode != -signal.SIGXCPU, f"it took over {seconds} s of CPU time"
        assert child.exitcode == -signal.SIGKILL, f"the child ended with {child.exitcode}"
        return None
    finally:
        child.kill()
        child.join()
        ours.close()
    assert not failure, failure
    return result


@cache
def _server():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["faults.preloaded"])
    settings = {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
    with patch.dict(os.environ, settings):
        multiprocessing.forkserver.ensure_running()
    return context


def _call(pipe, environment, seconds, megabytes, file, name, arguments):
    try:
        os.environ.clear()
        os.environ.update(environment)
        spec = importlib.util.spec_from_file_location(Path(file).stem, file)
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds + 5))
        if megabytes:
            pages = int(Path("/proc/self/statm").read_text().split()[5])
            most = pages * resource.getpagesize() + (megabytes << 20)
            resource.setrlimit(resource.RLIMIT_DATA, (most, most))
        pipe.send(("", getattr(module, name)(*arguments)))
    except BaseException:
        pipe.send((traceback.format_exc(limit=-12), None))


def kill_after(seconds):
    """The kernel sends the SIGKILL, so it is on time on a busy machine, and lands in C code too."""
    timer, event = ctypes.c_void_p(), struct.pack("Pii", 0, signal.SIGKILL, 0).ljust(64, b"\0")
    _check(LIBC.timer_create(1, event, ctypes.byref(timer)))  # CLOCK_MONOTONIC
    when = struct.pack("4l", 0, 0, *divmod(max(1, int(seconds * 1e9)), 10**9))
    _check(LIBC.timer_settime(timer, 0, when, None))


def drop_privileges():
    """Without its capabilities, root is bound by a file's mode as anyone is."""
    _check(LIBC.prctl(38, *map(ctypes.c_ulong, (1, 0, 0, 0))))  # PR_SET_NO_NEW_PRIVS
    _check(LIBC.capset(struct.pack("Ii", 0x20080522, 0), bytes(24)))


def mount_small_disk(folder, megabytes):
    """Only this process and its children see it. False where mounting is not allowed."""
    return (
        LIBC.unshare(0x20000) == 0  # CLONE_NEWNS
        and LIBC.mount(None, b"/", None, ctypes.c_ulong(0x44000), None) == 0  # MS_REC | MS_PRIVATE
        and LIBC.mount(b"tmpfs", bytes(folder), b"tmpfs", None, b"size=%dm" % megabytes) == 0
    )


def _check(status):
    if status:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
