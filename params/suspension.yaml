# A mechanical design: a quarter of a car on a bumpy road. Effort is force, and flow is velocity.
# The road shakes the wheel through the tyre; the search adds springs (C, in m/N), dampers (R) and
# inerters (I) between the wheel and the body, to give the car the wanted modes.
include: common/tuned.yaml
problem: eigenvalue
app:
  domain: mechanical
  targets: [-3+-6j, -25+-65j]     # the body's bounce and the wheel's hop, in rad/s
  # Each mode's decay rate and frequency. With this tyre and these masses, no passive suspension
  # comes within 1.5% of all four; one spring and one damper come within 2.1%.
  tolerance: 2.5%
  value_range:
    R: 100, 20k                   # N s/m
    C: 1u, 1m                     # m/N
    I: 1, 500                     # kg
  embryo:
    nodes:
      - {id: road, kind: Sf}
      - {id: contact, kind: "0"}
      - {id: tyre, kind: C, value: 5u}
      - {id: axle, kind: "1"}
      - {id: wheel, kind: I, value: 40}
      - {id: mount, kind: "0"}
      - {id: strut, kind: "1"}
      - {id: link, kind: C, value: 50u}
      - {id: body, kind: I, value: 300}
    bonds:
      - [road, contact]
      - [contact, tyre]
      - [contact, axle]
      - [axle, wheel]
      - [axle, mount]
      - [mount, strut]
      - [strut, link]
      - [mount, body]
    sites: [strut, [mount, strut], link]   # a junction, a bond, and a spring that may be replaced
    output: body                  # the force on it
tune:
  shrink_evaluations: 100000      # so small a design leaves little to take out
