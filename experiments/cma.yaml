# SFS with a CMA-ES for each structure, against six rivals at equal evaluations on five problems.
# docs/paper.md has the results, and says how the rivals' settings were chosen.
#
#   gpsfs study experiments/cma.yaml
seeds: 1-30
set:
  max_generations: 1000000
factors:
  task:  # the sizes are those that suit the rivals without CMA-ES
    eig10:
      problem: eigenvalue
      app: {targets: "-0.1±5j, -1±2j, -2±1j, -3±0.7j, -4±0.4j", tolerance: 1e-6}
      max_evaluations: 1e6
      max_nodes: 600
    order 14:
      problem: eigenvalue
      app:
        targets: "-3.9, -3.64, -0.166±0.4j, -0.509±0.868j, -0.561±0.478j, -0.117±0.154j, -3.1±1.55j, -0.159±0.353j"
        tolerance: 1e-6
      max_evaluations: 1e6
      max_nodes: 600
    crane: {problem: ../examples/controller.py, max_evaluations: 5e5, max_nodes: 150}
    minimax: {problem: ../examples/minimax.py, max_evaluations: 5e5, max_nodes: 150}
    network: {problem: ../examples/network.py, max_evaluations: 5e5, max_nodes: 150}
  algorithm:
    SFS with CMA-ES:
      include: ../params/common/cma.yaml
      max_nodes: 400  # as in that file
    CMA-ES without SFS:
      include: ../params/common/cma.yaml
      max_nodes: 400
      sfs.enabled: off
      tune: {memory: 0, parsimony: 0.0005, patience: 25}
      elitism: 5
      breed[1].rate: 0.45
      breed[3].rate: 0.25
      breed[5].operator: point_mutation, select=(tournament, size=10), internal=0, external=0
      breed[5].rate: 0.2
    plain GP: &plain
      popsize: 1500
      init.depth: 2-4
      breed:
        - {operator: "crossover, select=(tournament, size=7)", rate: 0.3}
        - {operator: "mutation, select=(tournament, size=7), depth=0-2, internal=0", rate: 0.3}
        - {operator: "insertion, select=(tournament, size=7), internal=0", rate: 0.3}
        - {operator: "hoist, select=(tournament, size=7), internal=1, keep_trying=on", rate: 0.1}
      elitism: 4
      search.patience: 40
    the paper's SFS:
      <<: *plain
      sfs: {enabled: on, n_s: 15, structure_rate: 0.5}
    islands:
      <<: *plain
      multiple.subpops: 4
      migration: {topology: ring, interval: 20, count: 37}
    age-fitness Pareto:
      <<: *plain
      objectives: [fitness, age]
      elitism: 0
      search.patience: 0
    fair competition:
      <<: *plain
      plugins: ../examples/plugins/fair_competition.py
      multiple.subpops: 3
      migration: {rule: "fair_competition, renewal=0.25", interval: 20}
      elitism: 1
compare: algorithm
