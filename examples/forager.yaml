problem: forager.py
pop_size: 200
max_generations: 30
max_depth: 8
