# A control law for a crane with a saturating motor. The problem is in controller.py, beside this file.
include: ../params/common/cma.yaml
problem: controller.py
