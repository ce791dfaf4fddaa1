"""A study's runs on a dask.distributed cluster whose workers share the output folder.

client.py        handing out the runs; start here
worker.py        what a worker does with a run
cancellation.py  how a run notices that nobody waits for it any more

The connection itself is made in `runs/execution/cluster/`.
"""
