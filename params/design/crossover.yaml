# A crossover for two loudspeakers of 8 ohms, of which the high one is wired in reverse.
include: ../common/design.yaml
problem: circuit
app:
  netlist: |
    Vin src 0 AC 1
    Rlow low 0 8
    Rhigh high 0 8
  connect: [src, low, high, 0]
  elements: C L
  max_parts: 4
  goals:
    - {of: V(low) - V(high), from: 20, to: 20k, within_db: 0.25}
    - {of: V(low), from: 8k, to: 20k, max_db: -24}
    - {of: V(high), from: 20, to: 500, max_db: -24}
