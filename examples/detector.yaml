# A problem with two objectives. The problem is in detector.py, beside this file.
problem: detector.py
reference_point: [0, 1]  # the worst of interest: nothing caught, and always a false alarm
pop_size: 200
max_generations: 40
max_nodes: 40
init:
  depth: 1-3
