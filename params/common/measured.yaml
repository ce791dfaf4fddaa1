# Search settings for circuits from measurements, which impedance.yaml and zth.yaml include.
# GP searches the structures, and a least-squares fit finds each child's values.

popsize: 200
max_generations: 150
max_seconds: 60

init:
  depth: 1-3

breed:
  - operator: edit, select=(tournament, size=4)   # adds, removes, exchanges and regroups elements
    rate: 1
elitism: 20              # so many of the best are copied unchanged

sfs:
  enabled: on
  labels: lineage        # each child is fitted, since one circuit has many sets of good values
  structure_rate: 1      # every operation changes the structure, since the values are fitted

tune:
  enabled: on
  structures: 200        # the most that are fitted in a generation
  evaluations: 50        # the most that one fit takes
  refits: 0
  parsimony: 0.1         # what a parameter costs in selection, on the misfit's natural logarithm
  size_crowding: 1       # the best few of every size go on, so the whole front is searched
  shrink_evaluations: 100000   # after an exact fit, spent on finding smaller ones

checkpoint:
  seconds: 1             # the least time between two checkpoints
output:
  lilgp_files: off
