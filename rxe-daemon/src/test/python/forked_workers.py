"""Uses the device in workers that are forked after their parent has used it. The argument is tidy.c, as a library."""
import ctypes
import multiprocessing
import sys

library = ctypes.CDLL(sys.argv[1])
library.use_device()
workers = [multiprocessing.get_context("fork").Process(target=library.use_device) for _ in range(4)]
for worker in workers:
    worker.start()
library.use_device()
for worker in workers:
    worker.join()
    assert worker.exitcode == 0, worker.exitcode
print("done")
