# The equivalent circuit of an impedance spectrum. For data of your own:
#
#   gpsfs run params/impedance.yaml -p app.data=cell.DTA
#   gpsfs export runs/impedance/seed-1 --format plot > fit.svg
#
# `gpsfs keys impedance` explains every key.
include: common/measured.yaml
problem: impedance
app:
  data: data/simulated-cell.csv   # simulated by scripts/write_sample_data.py
