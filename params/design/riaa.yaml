# A passive equaliser for records. Only its shape counts, as long as enough signal is left.
include: ../common/design.yaml
problem: circuit
app:
  netlist: |
    Vin src 0 AC 1
    Rs src in 100
    RL out 0 1meg
  connect: [in, out, 0]
  elements: R C
  max_parts: 4
  goals:
    - from: 20
      to: 20k
      target: (1 + 318e-6*s) / ((1 + 3180e-6*s) * (1 + 75e-6*s))
      within_db: 0.01
      any_level: on
    - {at: 1k, min_db: -30}
