# A low-pass filter without inductors. Only stable designs count.
include: ../common/design.yaml
problem: circuit
app:
  netlist: |
    Vin src 0 AC 1
    Rs src in 100
    RL out 0 10k
  connect: [in, out, 0]
  elements: R C opamp
  opamp: {gain: 1e5, gbw: 10M}
  max_parts: 10
  goals:
    - {from: 1, to: 700, min_db: -0.3, max_db: 0.1}
    - {from: 4k, to: 100k, max_db: -47}
