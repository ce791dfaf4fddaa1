# A small neural network. The problem is in network.py, beside this file.
include: ../params/common/cma.yaml
problem: network.py
