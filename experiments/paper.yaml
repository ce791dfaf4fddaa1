# The experiment of Hu et al. (GECCO 2002): 3 problems x 4 algorithms x 10 seeds. Its report has the
# paper's Figure 2: the best fitness to date, and the number of structures, by generation.
#
#   gpsfs study experiments/paper.yaml
base: ../params/eig10.yaml
seeds: 1-10
factors:
  order:  # how many eigenvalues the circuit must have
    eig6: {app.targets: "-0.1±5j, -1±2j, -2±1j"}
    eig8: {app.targets: "-0.1±5j, -1±2j, -2±1j, -3±0.7j"}
    eig10: {}
  algorithm:  # the paper's names: one population or ten, each without SFS and with it
    OneGP: {sfs.enabled: off}
    MulGP:
      sfs.enabled: off
      multiple.subpops: 10
      migration: {topology: ring, interval: 10, count: 10}
    ONE.SFS: {}
    MULPOP.SFS:
      multiple.subpops: 10
      migration: {topology: ring, interval: 10, count: 10}
compare: algorithm
