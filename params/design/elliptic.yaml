# A steep low-pass filter between 50 ohms. The source and the load alone lose 6.0206 dB.
include: ../common/design.yaml
problem: circuit
app:
  netlist: |
    Vin src 0 AC 1
    Rs src in 50
    RL out 0 50
  connect: [in, out, 0]
  elements: C L
  max_parts: 12
  goals:
    - {from: 0, to: 1M, min_db: -6.1206}
    - {from: 1.1M, to: 100M, max_db: -66.02}
