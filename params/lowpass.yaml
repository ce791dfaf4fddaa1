# A low-pass filter between a source and a load of 1 kilohm each, which alone lose 6.02 dB.
include: common/tuned.yaml
problem: filter
app:
  bands:                 # in Hz, and in dB of output over source
    - {from: 1, to: 1k, min_db: -6.29, max_db: -5.76}   # the pass band
    - {from: 2k, to: 100k, max_db: -66}                 # the stop band
  embryo:                # the bond graph that every design grows from
    nodes:
      - {id: in, kind: Se}             # the voltage source
      - {id: a, kind: "1"}             # a junction of parts in series
      - {id: b, kind: "0"}             # a junction of parts in parallel
      - {id: Rs, kind: R, value: 1k}
      - {id: RL, kind: R, value: 1k}
    bonds: [[in, a], [a, Rs], [a, b], [b, RL]]
    sites: [a, [a, b], b]              # where it can grow: both junctions, and the bond between
    output: RL                         # the voltage across the load
tune:
  shrink_evaluations: 200000           # each finds the true peaks, and so takes longer
