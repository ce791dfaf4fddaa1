# A harmonic filter for a 7 MHz transmitter, from standard parts of 5% with lossy inductors.
include: ../common/design.yaml
problem: circuit
app:
  netlist: |
    Vin src 0 AC 1
    Rs src in 50
    RL out 0 50
  connect: [in, out, 0]
  elements: C L
  max_parts: 7
  series: E12
  q: {L: 100 at 7.15M}
  part_tolerance: 5%
  min_yield: 99%
  goals:
    - {from: 100k, to: 7.3M, min_db: -6.52}
    - {from: 14M, to: 100M, max_db: -51.02}
