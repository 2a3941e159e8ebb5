"""The CPU time of whole studies against the estimate that the preview shows.

    python benchmarks/cost.py [DATASET ...]

Run it after a change to a learner's or an ordering's speed, and adjust its `cost` if the ratios have drifted.
"""

import argparse
import time

import numpy as np
from arena_tables import read
from harness import as_dataset, load, print_header, print_row

from bagwise.advice.design import design_study
from bagwise.curve import study_dataset
from bagwise.data.shape import Shape
from bagwise.pipeline.compiling import compile_kernels
from bagwise.selection.search import learners_from
from bagwise.study.resampling import Resampling

# The costs were fitted to single models on other tables. Keep these out of any new fit.
FROM_CATALOG = ["breast_cancer", "soybean", "spambase", "splice", "arcene", "digits", "dexter"]
FROM_ARENA = {
    **dict.fromkeys(["breast_w", "hepatitis", "lymph", "pcmac", "vote", "yale"], "classification"),
    **dict.fromkeys(["bodyfat", "pol", "wisconsin"], "regression"),
}
# Each has an ordering and a learner.
STUDIES = {
    "default": ("auto", "auto"),
    "forward, tree": ("forward", "tree"),
    "bagged": ("correlation", "bagged"),
    "linear": ("lasso", "linear"),
    "rlsc_ensemble": ("forest", "rlsc_ensemble"),
    "scikit-learn": ("correlation", "sklearn.ensemble.ExtraTreesClassifier"),
}
# Longer studies would add minutes and teach little more.
LONGEST_SECONDS = 60


def measured_over_estimated(dataset, ordering, learner):
    shape, is_default = Shape.of(dataset.table), learner == "auto"
    protocol = Resampling() if is_default else Resampling(folds=2, repeats=2)
    if not dataset.class_names:
        learner = learner.replace("Classifier", "Regressor")
    design = design_study(shape, [ordering], learners_from(learner), protocol=protocol)
    estimate = sum(design.timed_on(dataset.table).job_seconds(shape))
    if estimate > LONGEST_SECONDS:
        return np.nan
    start = time.process_time()
    study_dataset(dataset, design)
    return (time.process_time() - start) / estimate


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("datasets", nargs="*", default=[*FROM_CATALOG, *FROM_ARENA])
    names = parser.parse_args().datasets
    compile_kernels()
    measured_over_estimated(load("iris"), "auto", "auto")
    print_header("Measured time over estimated time", "dataset", *STUDIES)
    ratios = []
    for name in names:
        dataset = as_dataset(read(name, FROM_ARENA[name])) if name in FROM_ARENA else load(name)
        ratios.append([measured_over_estimated(dataset, *study) for study in STUDIES.values()])
        print_row(name, *("" if np.isnan(ratio) else f"{ratio:.2f}" for ratio in ratios[-1]))
    run = np.array(ratios)[~np.isnan(ratios)]
    print(f"\nWithin a factor of 2 in {np.sum(np.abs(np.log2(run)) <= 1)} of {len(run)} studies.")


if __name__ == "__main__":
    main()
