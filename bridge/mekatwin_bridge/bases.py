"""scikit-learn's base classes.

scikit-learn has no types, and mypy lets a class with an untyped base take any keyword and have any
attribute. So mypy alone sees outlines of them, and catches a misspelt parameter.
"""

from typing import Any, Self

MYPY = False  # mypy takes this name for true.

if MYPY:

    class BaseEstimator:
        def get_params(self, deep: bool = True) -> dict[str, Any]:
            raise NotImplementedError

        def set_params(self, **parameters: Any) -> Self:
            raise NotImplementedError

        def __sklearn_tags__(self) -> Any:
            raise NotImplementedError

    class ClassifierMixin:
        def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
            raise NotImplementedError

    class MultiOutputMixin:
        pass

else:
    from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin

__all__ = ["BaseEstimator", "ClassifierMixin", "MultiOutputMixin"]
