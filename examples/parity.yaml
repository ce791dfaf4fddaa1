problem: parity.py
app:
  bits: 6
pop_size: 2000
max_generations: 50
max_depth: 10
