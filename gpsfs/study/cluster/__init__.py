"""A study's runs on a dask.distributed cluster whose workers share the output folder.

client.py        connecting, and handing out the runs; start here
address.py       the scheduler's address, which may have to be read from a file
requirements.py  what a worker must have, and how that is checked
worker.py        what a worker does with a run
cancellation.py  how a run notices that nobody waits for it any more
"""
