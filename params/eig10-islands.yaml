# The paper's ten subpopulations of 100. All else is as in eig10.yaml, which explains the settings.
include: eig10.yaml
multiple:
  subpops: 10            # these share the 1,000 individuals evenly
migration:
  topology: ring         # each sends its best to the next, where they replace the worst
  interval: 10           # generations
  count: 10
