# A formula that is judged by its largest error. The problem is in minimax.py, beside this file.
include: ../params/common/cma.yaml
problem: minimax.py
