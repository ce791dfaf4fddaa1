# Two of Koza's problems, with and without automatically defined functions (ADFs). The column
# "effort" of the report's summary says how many individuals a solution takes in each case.
#
#   gpsfs study experiments/adfs.yaml
seeds: 1-30
factors:
  task:
    lawnmower: {include: ../params/lawnmower.yaml}
    two-boxes: {include: ../params/twobox.yaml}
  adfs:
    with: {app.use_adfs: on}
    without: {app.use_adfs: off}
compare: adfs
