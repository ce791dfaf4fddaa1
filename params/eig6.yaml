# The paper's six-eigenvalue problem. All else is as in eig10.yaml, which explains the settings.
include: eig10.yaml
app:
  targets: [-0.1+-5j, -1+-2j, -2+-1j]
