# eig10 with the operator control alone. Run it beside params/eig10.yaml, and compare the column
# largest_structure of stats.csv, to see what sharing does.
include: ../params/eig10.yaml
sfs:
  sharing: off
