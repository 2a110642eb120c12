"""From a corpus's name, a file or a data frame to a `Dataset`.

Each format's reader gives a `Table` of typed columns; `assembly` turns tables into datasets.
"""

from mekatwin.data.dataset import Dataset
from mekatwin.data.formats.arff_writer import write_arff
from mekatwin.data.header import Header
from mekatwin.data.loading import load_dataset, load_pair
from mekatwin.data.summary import Summary, describe

__all__ = ["Dataset", "Header", "Summary", "describe", "load_dataset", "load_pair", "write_arff"]
