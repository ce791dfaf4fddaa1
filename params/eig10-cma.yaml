# The paper's ten eigenvalues, met to six digits from the paper's error alone: no derivatives, and
# nothing that is particular to circuits. eig10-tuned.yaml has both, and ends with fewer parts.
include: common/cma.yaml
problem: eigenvalue
app:
  targets: [-0.1+-5j, -1+-2j, -2+-1j, -3+-0.7j, -4+-0.4j]
  tolerance: 1e-6
