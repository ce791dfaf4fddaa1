# A vibration absorber: a tenth of the main mass, joined to it so that the spring is spared.
# The front shows what each further part buys.
include: ../common/design.yaml
problem: circuit
app:
  domain: mechanical
  netlist: |
    Fin main
    Mmain main 1
    Kmain main 0 1
    Mabsorber absorber 0.1
  connect: [main, absorber]
  elements: spring damper inerter
  max_parts: 6
  goals:
    - {of: F(Kmain), aim: lowest}     # the peak of the spring's force over the applied one
