# A problem with two objectives. The problem is in detector.py, beside this file.
problem: detector.py
pop_size: 200
max_generations: 40
max_nodes: 40
init:
  depth: 1-3
