# Every kind of plug-in in one run, to show how each is named. These are no tuned settings.
include: ../../params/eig10.yaml
plugins:
  - lean_tournament.py
  - permutation.py
  - clearing.py
  - crowding.py
  - fair_competition.py
  - diversity.py
max_generations: 100
multiple.subpops: 4
breed:
  - {operator: "crossover, select=(lean_tournament, size=4)", rate: 0.8}
  - {operator: "mutation, select=lean_tournament", rate: 0.1}
  - {operator: permutation, rate: 0.1}
sharing: clearing, winners=20
survival: crowding
migration: {rule: fair_competition, interval: 5}
hook: diversity
output.lineage: on
