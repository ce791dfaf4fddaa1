"""What compiled code stands on. It is the only part of gpsfs that knows numba's insides.

To write a kernel, start with `policy.py`. You may then want some of these:

- `lanes.py`: sixteen floats that are computed on side by side
- `elementary.py`: sin, cos, exp, log and tanh on lanes
- `hashing.py`: hashes, and a hash table
- `memory.py`: block copies and prefetching
- `dispatch.py`: calling a short kernel with less delay
- `scheduling.py`: letting another thread have the processor

The rest is how those are made:

- `codegen.py`: what an intrinsic is; read it before any file that has one
- `lanes_type.py`: the type of lanes and its operators
- `float_bits.py`: the operations on a float's bits that `elementary.py` needs
- `linking.py`: compiling what only kernels call, with no machine code of its own
- `internals.py`: the private names of numba that every run depends on
- `checks.py`: the error that is raised when such a name is gone
- `extensions/`: what numba is taught for problems in plain Python; other runs never import it
"""
