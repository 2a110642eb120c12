"""Any classifier of MEKA or Mulan, by name."""

from dataclasses import dataclass

from mekatwin_bridge.estimator import MultiLabelClassifier
from mekatwin_bridge.recipes import Recipe, result_of


@dataclass(kw_only=True, eq=False, repr=False)
class Meka(MultiLabelClassifier):
    """A MEKA classifier, by its usual command line."""

    command: str = "meka.classifiers.multilabel.BR"

    def _recipe(self, n_labels: int | None) -> Recipe:
        return result_of("mekatwin.Learners", "fromCommand", self.command)
