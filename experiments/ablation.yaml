# What each part of the method adds on eig10, with the paper's other settings and equal budgets.
# docs/paper.md has the results.
#
#   gpsfs study experiments/ablation.yaml
#
# The two levels with tuning have the relative error, and the others have the paper's. Those errors
# can't be compared, so the report tests the two against the rest by which runs are solved, and how
# soon.
base: ../params/eig10.yaml
set:
  max_evaluations: 300000
seeds: 1-20
factors:
  algorithm:
    SFS: {}
    plain GP: {sfs.enabled: off}
    control alone: {sfs.sharing: off}
    structure_rate 0.9: {sfs.structure_rate: 0.9}
    canonical labels: {sfs.labels: canonical}
    tuning: {tune.enabled: on}
    canonical and tuning: {sfs.labels: canonical, tune.enabled: on}
compare: algorithm
