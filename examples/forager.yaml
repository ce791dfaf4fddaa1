# An agent with a state, which picks up coins. The problem is in forager.py, beside this file.
problem: forager.py
pop_size: 200
max_generations: 30
max_depth: 8
