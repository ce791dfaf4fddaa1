# Even parity with two ADFs. The keys under `app` are the parameters of `even_parity` in parity.py.
problem: parity.py
app:
  bits: 6
pop_size: 2000
max_generations: 50
max_depth: 10
