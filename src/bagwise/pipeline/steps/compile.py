"""Compiles the engine once, before parallel jobs would each do so."""

from bagwise.trees.warm_up import warm_up


def compile_kernels() -> None:
    warm_up()
