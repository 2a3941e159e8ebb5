"""Compiles the engine once, before parallel jobs would each do so."""

from bagwise.kernels.warm_up import warm_up as compile_forest_kernel
from bagwise.selection.forest import warm_up as compile_importances
from bagwise.trees.warm_up import warm_up


def compile_kernels() -> None:
    warm_up()
    compile_importances()
    compile_forest_kernel()
