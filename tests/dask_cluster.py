"""A real scheduler and real workers, in processes of their own on 127.0.0.1."""

import json
import subprocess
import sys
from pathlib import Path

from tests.support import lines_in, wait_until

SCHEDULER = """
import asyncio, distributed
async def serve():
    async with distributed.Scheduler(host="127.0.0.1", port=0, dashboard=False, dashboard_address="127.0.0.1:0", scheduler_file="scheduler.json") as scheduler:
        await scheduler.finished()
asyncio.run(serve())
"""
WORKER = """
import asyncio, distributed, sys
async def serve():
    async with distributed.Worker(sys.argv[1], host="127.0.0.1", nthreads=int(sys.argv[2]), dashboard=False, dashboard_address="127.0.0.1:0", local_directory=".") as worker:
        await worker.finished()
asyncio.run(serve())
"""


# As `dask worker` starts one: in a daemon process, under a nanny.
NANNY = WORKER.replace("distributed.Worker", "distributed.Nanny")


class ProcessCluster:
    """A scheduler, which is the first of `processes`, and workers in another working folder."""

    def __init__(self):
        self.processes = []
        self._folder = Path.cwd()
        self.worker_folder = self._folder / "elsewhere"
        scheduler = self._start(SCHEDULER)
        wait_until(lambda: lines_in("scheduler.json") > 3, scheduler)
        self.address = json.loads(Path("scheduler.json").read_text())["address"]

    def _start(self, *words):
        folder = self.worker_folder if self.processes else self._folder
        folder.mkdir(exist_ok=True)
        self.processes.append(subprocess.Popen([sys.executable, "-c", *words], cwd=folder))
        return self.processes[-1]

    def add_worker(self, threads=1, script=WORKER):
        return self._start(script, self.address, str(threads))

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()
