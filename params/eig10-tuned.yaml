# The paper's ten eigenvalues, met exactly and with few parts. For targets of your own:
#
#   gpsfs run params/eig10-tuned.yaml -p 'app.targets=-3, -10+-40j' --out runs/mine
include: common/tuned.yaml
problem: eigenvalue
app:
  targets: [-0.1+-5j, -1+-2j, -2+-1j, -3+-0.7j, -4+-0.4j]
