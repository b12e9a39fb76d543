"""Classifiers that take the place of scikit-learn's, with its parameters and defaults.

They always reach the optimum. So `solver`, `dual`, `max_iter`, `warm_start` and `random_state`,
which say how scikit-learn searches for it, are accepted and change nothing. The one exception is
`solver="liblinear"`, which also penalises the intercept and takes only two classes, here as there.

scikit-learn 1.10 brought `alpha`, which is 1 / C and not liblogit's `alpha`, and dropped `penalty`.
Both spellings work here, and the defaults are those of the release that is installed.
"""

from importlib import import_module
from importlib.util import find_spec

from ._cv import LogisticRegressionCV
from ._single import LogisticRegression

__all__ = ["LogisticRegression", "LogisticRegressionCV"]

if find_spec("skl2onnx"):  # It goes by an estimator's exact type, so it must be told of ours.
    import_module(f"{__name__}._onnx")
