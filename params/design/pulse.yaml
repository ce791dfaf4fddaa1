# A low-pass filter that passes pulses without ringing.
include: ../common/design.yaml
problem: circuit
app:
  netlist: |
    Vin src 0 AC 1
    Rs src in 600
    RL out 0 600
  connect: [in, out, 0]
  elements: C L
  max_parts: 5
  goals:
    - {measure: final, target: 0.5, within: 0.1%}
    - {measure: overshoot, max: 1%}
    - {measure: rise, max: 0.36ms}
    - {from: 4k, to: 100k, max_db: -45}
