# The most comfortable strut for a quarter of a car. The front shows what each further part buys.
include: ../common/design.yaml
problem: circuit
app:
  domain: mechanical
  netlist: |
    Xroad src
    Ktyre src wheel 150k
    Mwheel wheel 35
    Kspring wheel out 60k
    Mbody out 250
  connect: [wheel, out]
  elements: spring damper inerter
  max_parts: 6
  goals:
    # Smith and Wang's J1, at 25 m/s on a road of roughness 5e-7 m³/cycle.
    # The factor is 2π √(2 × 25 × 5e-7), with a 2 since an rms counts only positive frequencies.
    - {of: 0.03141593 * v(out), measure: rms, aim: lowest}
