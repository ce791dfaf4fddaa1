# Broadband matching of Fano's load: as much of the available power as possible, across a band.
include: ../common/design.yaml
problem: circuit
app:
  netlist: |
    Vin src 0 AC 1
    Rs src in 2.2
    Lload load out 2.3
    Cload out 0 1.2
    RL out 0 1
  connect: [in, load, 0]
  elements: C L
  max_parts: 3
  goals:
    - {of: S21(RL), measure: power, from: 0, to: 1 rad/s, aim: highest}
