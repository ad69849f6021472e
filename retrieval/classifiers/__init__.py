"""Jin and Murakami (2007): classifiers for a few candidates and few texts."""

from retrieval.classifiers.attribution import classify
from retrieval.classifiers.comparison import Comparison
from retrieval.classifiers.features import FEATURES, Features
from retrieval.classifiers.models import CLASSIFIERS
from retrieval.classifiers.protocol import Protocol, compare
from retrieval.classifiers.table import FeatureTable, feature_table

__all__ = [
    "CLASSIFIERS",
    "FEATURES",
    "Comparison",
    "FeatureTable",
    "Features",
    "Protocol",
    "classify",
    "compare",
    "feature_table",
]
