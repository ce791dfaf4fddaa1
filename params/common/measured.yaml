# Search settings for circuits from measurements, which impedance.yaml and zth.yaml include.
# GP searches the structures, and a least-squares fit finds each child's values.

popsize: 400
max_generations: 160
max_seconds: 60

init:
  depth: 1-3

breed:
  - operator: edit, select=(tournament, size=10)  # adds, removes, exchanges and regroups elements
    rate: 1
elitism: 60              # so many of the best are copied unchanged

tune:
  enabled: on
  structures: 400        # the most that are fitted in a generation
  evaluations: 30        # the most that one fit takes
  refits: 0
  parsimony: 0.1         # what a parameter costs in selection, on the misfit's natural logarithm
  size_crowding: 1       # the best few of every size go on, so the whole front is searched
  patience: 20           # generations without gain, after which the search starts afresh
  shrink_evaluations: 100000   # after an exact fit, spent on finding smaller ones

checkpoint:
  seconds: 1             # the least time between two checkpoints
output:
  lilgp_files: off
