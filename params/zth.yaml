# The Foster or Cauer network of a thermal impedance curve. For data of your own:
#
#   gpsfs run params/zth.yaml -p app.data=mine.csv -p app.network=cauer
#   gpsfs export runs/zth/seed-1 --format spice > thermal.lib
#
# `gpsfs keys zth` explains every key.
include: common/measured.yaml
problem: zth
app:
  data: data/simulated-zth.csv    # simulated by scripts/write_sample_data.py
  network: foster

popsize: 60
elitism: 16
