"""What scikit-learn, MEKA and Mulan call the measures. The name that looks nearest is often another one."""

import re
from collections.abc import Collection
from difflib import get_close_matches

from mekatwin.errors import InputError

# A measure, what sets it apart from these names if anything does, and the names.
_SYNONYMS = (
    ("log_loss", "", "Log Loss (lim. D), L_LogLossD"),
    ("log_loss", "It caps each loss, where scikit-learn's clips the scores.", "neg_log_loss, cross_entropy"),
    ("ranking_loss", "", "Rank loss, L_RankLoss"),
    ("ranking_loss", "With Mulan's rule for ties it is 'ranking_loss_mulan'.", "RankingLoss"),
    ("ranking_loss_worst", "", "label_ranking_loss"),
    ("hamming_loss", "", "hamming, L_Hamming, Hamming distance"),
    ("hamming_loss", "It is 1 minus that.", "Hamming score, Hamming accuracy, P_Hamming"),
    ("exact_match", "", "Subset Accuracy, accuracy_score, Exact match ratio, P_ExactMatch"),
    ("exact_match", "It is 1 minus that.", "zero_one_loss, L_ZeroOne, 0/1 loss, Subset 0/1 loss"),
    ("accuracy", "", "jaccard, Jaccard index, jaccard_score, jaccard_samples"),
    ("accuracy", "", "Example-Based Accuracy, P_Accuracy"),
    ("accuracy", "It is 1 minus that.", "Jaccard distance, L_JaccardDist"),
    ("micro_f1", "", "f1_micro, F1 (micro averaged), P_FmicroAvg, Micro-averaged F-Measure, MicroFMeasure"),
    ("macro_f1", "", "f1_macro, F1 (macro averaged by label), P_FmacroAvgL"),
    ("macro_f1", "", "Macro-averaged F-Measure, MacroFMeasure"),
    ("macro_f1", "F1 over all decisions is 'micro_f1'.", "f1, f1_score, F-Measure"),
    ("one_error", "", "L_OneError"),
    ("coverage", "It counts from 0, and breaks ties as Mulan does.", "coverage_error"),
    ("average_precision", "", "Avg precision, P_AveragePrecision, LRAP"),
    ("average_precision", "", "label_ranking_average_precision, label_ranking_average_precision_score"),
    ("macro_auc", "", "auc, auroc, roc_auc, roc_auc_score, AUROC (macro averaged), P_macroAUROC"),
    ("macro_auc", "", "Macro-averaged AUC"),
)
# Measures of those libraries that mekatwin lacks, though it has one with a like name.
_LACKING = (
    "Log Loss (lim. L), L_LogLossL, f1_samples, f1_weighted, F1 (macro averaged by example), P_FmacroAvgD, "
    "Example-Based F Measure, jaccard_micro, jaccard_macro, jaccard_weighted, balanced_accuracy, "
    "balanced_accuracy_score, top_k_accuracy, Accuracy (per label), average_precision_score, "
    "Mean Average Precision, Geometric Mean Average Precision, AUPRC (macro averaged), P_macroAUPRC, "
    "micro_auc, Micro-averaged AUC, precision, Micro Precision, Macro Precision, Micro Recall, Macro Recall, "
    "Micro-averaged Precision, Macro-averaged Precision, Micro-averaged Recall, Macro-averaged Recall, "
    "Micro-averaged Specificity, Macro-averaged Specificity, Example-Based Precision, Example-Based Recall, "
    "Example-Based Specificity, precision_score, recall_score, IsError, hinge_loss"
)


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


_MEANINGS: dict[str, tuple[str, str] | None] = {
    **{_letters(name): (ours, note) for ours, note, names in _SYNONYMS for name in names.split(",")},
    **dict.fromkeys(map(_letters, _LACKING.split(","))),
}


def unknown_measure(name: str, valid: Collection[str]) -> InputError:
    """The error for a name that is no measure's, with the measure that it means elsewhere."""
    meanings = {_letters(ours): (ours, "") for ours in valid} | _MEANINGS
    nearest = get_close_matches(_letters(name), meanings, n=1, cutoff=0.8)
    if meant := meanings[nearest[0]] if nearest else None:
        return InputError(f"Unknown measure {name!r}. Did you mean {meant[0]!r}? {meant[1]}".strip())
    return InputError(f"Unknown measure {name!r}. Choose from: {', '.join(valid)}.")
