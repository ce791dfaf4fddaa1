# A problem with a test set. The problem is in holdout.py, beside this file.
problem: holdout.py
pop_size: 500
max_generations: 40
max_nodes: 100
init:
  depth: 1-3
