import numpy as np
from constructed import IMPROVING, OVERFITTING, curve, pair

from bagwise.report.bars import curve_figure
from bagwise.report.document import Picture
from bagwise.report.pictures import save_picture
from bagwise.report.style import learner_colours
from bagwise.study.tables import curve_table, fold_table

CURVES = curve_table(fold_table(pair("data", OVERFITTING, IMPROVING)))


def test_variance_is_stacked_on_bias_and_the_lowest_error_is_marked():
    (ax,) = curve_figure(CURVES).axes
    spans = [[path.get_extents().intervaly for path in boxes.get_paths()] for boxes in ax.collections]
    tree = CURVES[CURVES["learner"] == "tree"]
    np.testing.assert_allclose(spans[0], np.c_[np.zeros(3), tree["bias"]])
    np.testing.assert_allclose(spans[1], tree[["bias", "error"]])
    marks = [line.get_xydata() for line in ax.lines if line.get_marker() == "v"]
    np.testing.assert_allclose(marks, [[[0.8, 0.36]], [[2.2, 0.30]]])


def test_a_baseline_far_above_the_bars_is_named_and_not_drawn():
    near, far = (curve_figure(CURVES.assign(baseline=value)).axes[0] for value in (0.8, 5.0))
    assert near.get_ylim()[1] > 0.8
    assert far.get_ylim()[1] < 1
    assert [text.get_text() for text in (*near.texts, *far.texts)] == ["no features: 5 ↑"]


def test_saved_figures_are_the_same_byte_for_byte(tmp_path, monkeypatch):
    for run in "1", "2":
        monkeypatch.setenv("SOURCE_DATE_EPOCH", run)
        save_picture(Picture("bars.v1", lambda: curve_figure(CURVES), CURVES, "A caption."), tmp_path / run)
    first, second = ({p.name: p.read_bytes() for p in (tmp_path / run / "figures").iterdir()} for run in "12")
    assert set(first) == {"bars.v1.png", "bars.v1.pdf", "bars.v1.csv", "bars.v1.txt"}
    assert first == second


def test_dollar_signs_stay_text_even_when_drawn_later(tmp_path):
    name = r"_cost $\nosuch{$"
    figure = curve_figure(curve_table(fold_table(curve("data", name, IMPROVING))), name)
    figure.savefig(tmp_path / "later.png")
    assert figure.legends[0].get_texts()[0].get_text() == f"{name}: variance"


def test_learners_never_share_a_colour():
    learners = ["logistic", "tree", "bagged_cart", "rlsc_ensemble", "bayes"]
    assert len(set(learner_colours(learners).values())) == len(learners)
