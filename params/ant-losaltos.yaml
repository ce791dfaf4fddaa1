# The ant on the longer Los Altos trail, with 156 pellets. All else is as in ant.yaml.
include: ant.yaml
app:
  trail: losaltos.trl
  maxtime: 3000
  use_progn4: on
