"""Has skl2onnx convert our classifiers as it does scikit-learn's."""

from skl2onnx import update_registered_converter
from skl2onnx.common.shape_calculator import calculate_linear_classifier_output_shapes
from skl2onnx.operator_converters.linear_classifier import convert_sklearn_linear_classifier

from ._cv import LogisticRegressionCV
from ._single import LogisticRegression

_OPTIONS = ("zipmap", "nocl", "output_class_labels", "raw_scores")

for _ours in (LogisticRegression, LogisticRegressionCV):
    update_registered_converter(
        _ours,
        f"Liblogit{_ours.__name__}",
        calculate_linear_classifier_output_shapes,
        convert_sklearn_linear_classifier,
        options={**dict.fromkeys(_OPTIONS, (True, False)), "zipmap": (True, False, "columns")},
    )
