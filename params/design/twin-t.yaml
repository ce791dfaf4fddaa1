# A notch for the hum of 50 Hz mains, without inductors.
include: ../common/design.yaml
problem: circuit
app:
  netlist: |
    Vin src 0 AC 1
    Rs src in 100
    RL out 0 10meg
  connect: [in, out, 0]
  elements: R C
  max_parts: 6
  goals:
    - {from: 49.5, to: 50.5, max_db: -40}
    - {from: 0.1, to: 2, min_db: -1}
    - {from: 1.25k, to: 20k, min_db: -1}
