# Koza's two problems with and without automatically defined functions. See the report's effort.
seeds: 1-30
factors:
  task:
    lawnmower: {include: ../params/lawnmower.yaml}
    two-boxes: {include: ../params/twobox.yaml}
  adfs:
    with: {app.use_adfs: on}
    without: {app.use_adfs: off}
compare: adfs
