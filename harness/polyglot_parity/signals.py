"""Makes a request to terminate unwind the stack, as Ctrl-C does. Unwinding is what kills the workers."""

import signal
import threading


def unwind_on_termination() -> None:
    if threading.current_thread() is threading.main_thread():
        for stop in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(stop) == signal.SIG_DFL:
                signal.signal(stop, signal.default_int_handler)
