"""The paper's five corpora: where they are, and their fetching, checking and caching."""

import hashlib
import heapq
import json
import os
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import BadZipFile

import numpy as np
from scipy import sparse

from mekatwin.data.arff_reader import read_arff
from mekatwin.data.assembly import assemble
from mekatwin.data.dataset import Dataset
from mekatwin.data.files import open_text
from mekatwin.data.options import Options
from mekatwin.data.summary import Summary
from mekatwin.errors import InputError, unknown_name
from mekatwin.folders import cache_folder


@dataclass(frozen=True)
class Corpus:
    title: str
    file: str
    url: str
    sha256: str
    credit: str
    paper: Summary
    # Why the file's row differs from the paper's, if it does.
    remark: str = ""


_MEKA = (
    "https://raw.githubusercontent.com/Waikato/meka/028cfd6121cf649a219ea3ff8bca185e3a8ed6e1/src/main/data/"
)
_SLASHDOT = (
    "https://raw.githubusercontent.com/daviddb11/MLFedAvg/f06d09e7bac5aa63ac1e364cfbdfc9982417aaa3/Datasets/"
)

CORPORA = {
    "emotions": Corpus(
        title="Emotions",
        file="Music.arff",
        url=_MEKA + "Music.arff",
        sha256="276be786e33b2ec11b91147483aa5758d8df6eb8b55f8ac82e5e0b231f0270b5",
        credit="Trohidis, Tsoumakas, Kalliris and Vlahavas, 2008",
        paper=Summary(72, 592, 118, 474, 6, 27, 1.87),
        remark="MEKA's file has the paper's 592 rows, but 71 features.",
    ),
    "yeast": Corpus(
        title="Yeast",
        file="Yeast.arff.bz2",
        url=_MEKA + "Yeast.arff.bz2",
        sha256="98da124ba009c4ee2f8323076d6ec13442e6eaedc66314e88f289375d3ef5ab5",
        credit="Elisseeff and Weston, 2001",
        paper=Summary(103, 2417, 483, 1934, 14, 198, 4.24),
    ),
    "scene": Corpus(
        title="Scene",
        file="Scene.arff.bz2",
        url=_MEKA + "Scene.arff.bz2",
        sha256="f560b40697d89803a6d260aa737e0879cf3699abb9a761f7cd3deab5c2a6d0a6",
        credit="Boutell, Luo, Shen and Brown, 2004",
        paper=Summary(294, 2407, 481, 1926, 6, 15, 1.07),
    ),
    "slashdot": Corpus(
        title="Slashdot",
        file="SLASHDOT-F.arff",
        url=_SLASHDOT + "SLASHDOT-F.arff",
        sha256="8e47035fd904137678c3419a8a62f3f8f68a498d4c93f350cc566078a31c86f6",
        credit="Read, 2010",
        paper=Summary(1079, 3782, 756, 3026, 22, 156, 1.18),
    ),
    "imdb": Corpus(
        title="Imdb",
        file="Imdb.arff.bz2",
        url=_MEKA + "Imdb.arff.bz2",
        sha256="edc1eb0acbcd3d5864eb61f1ef9c13bd21fc098fb68412434ca06c07a10e1122",
        credit="Read, 2010",
        paper=Summary(1001, 7500, 1500, 6000, 28, 1021, 2.00),
        remark="The paper's 7,500 rows are unknown. imdb is a fixed random sample; imdb-full has all rows.",
    ),
}
NAMES = [*CORPORA, "imdb-full"]

PATIENCE_SECONDS = 30

_IMDB_ROWS = 120_919
_RIVER_YEAST_SHA256 = "2969cb4bab877a27adcbe17871fa0b378a1e54b98816cd6106b542ee450a1c09"
# river's Yeast starts with what MEKA's file has from this row on.
_RIVER_YEAST_START = 1500
_PARSED_FORMAT = 1
_CSR_PARTS = ("data", "indices", "indptr")


def record(name: str) -> Corpus:
    if name not in NAMES:
        raise unknown_name("corpus", name, NAMES)
    return CORPORA[name.removesuffix("-full")]


def locate(name: str) -> Path | None:
    """The corpus's file in MEKATWIN_DATA, the cache or, for Yeast, the river package. It never downloads."""
    corpus = record(name)
    if folder := os.environ.get("MEKATWIN_DATA"):
        path = Path(folder).expanduser() / corpus.file
        if os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on a folder that cannot be entered.
            return path
    if _sha256(path := _download_folder() / corpus.file) == corpus.sha256:
        return path
    # Importing river takes seconds, and find_spec does not import it.
    if name == "yeast" and (river := find_spec("river")) and river.origin:
        path = Path(river.origin).parent / "datasets" / "yeast.csv.gz"
        if _sha256(path) == _RIVER_YEAST_SHA256:
            return path
    return None


def load_corpus(name: str) -> Dataset:
    corpus = record(name)
    path = locate(name) or _download(corpus)
    if path.name == corpus.file and (found := _sha256(path)) != corpus.sha256:
        raise InputError(
            f"{path} is not the published {corpus.title}: its SHA-256 is {found or 'unreadable'}, not "
            f"{corpus.sha256}. Replace it with {corpus.url}, "
            "or give its path to read it as a file of your own."
        )
    parsed = _download_folder() / "parsed" / f"{name}-{corpus.sha256[:16]}-{_PARSED_FORMAT}.npz"
    with suppress(OSError, EOFError, ValueError, KeyError, BadZipFile):
        return _load_parsed(parsed)
    if path.name == corpus.file:
        table = read_arff(path, _imdb_sample() if name == "imdb" else None)
        (dataset,) = assemble([name], [table], Options())
    else:
        dataset = _read_river_yeast(path)
    dataset = replace(dataset, label_source="the corpus", label_reading="")
    # The parsed copy only saves time, so a cache that cannot be written is no fault.
    with suppress(OSError):
        _save_parsed(dataset, parsed)
    return dataset


def _imdb_sample() -> set[int]:
    """The rows with the smallest hashes: a uniform sample that depends on no random generator's version."""
    size = CORPORA["imdb"].paper.rows
    return set(heapq.nsmallest(size, range(_IMDB_ROWS), key=lambda row: hashlib.sha256(b"%d" % row).digest()))


def _read_river_yeast(path: Path) -> Dataset:
    text = open_text(path)
    names = text.readline().strip().split(",")
    values = np.roll(np.loadtxt(text, delimiter=","), _RIVER_YEAST_START, axis=0)
    features = CORPORA["yeast"].paper.features
    return Dataset(
        name="yeast",
        X=values[:, :features],
        Y=values[:, features:],
        feature_names=names[:features],
        label_names=names[features:],
    )


def _download_folder() -> Path:
    return cache_folder() / "corpora"


def _sha256(path: Path) -> str | None:
    with suppress(OSError), path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
    return None


def _download(corpus: Corpus) -> Path:
    import pooch

    folder = _download_folder()
    downloader = pooch.HTTPDownloader(timeout=PATIENCE_SECONDS)
    try:
        return Path(pooch.retrieve(corpus.url, corpus.sha256, corpus.file, folder, downloader=downloader))
    except (OSError, ValueError) as error:
        if (response := getattr(error, "response", None)) is not None:
            cause = f"the server answered {response.status_code}"
        elif "timed out" in str(error):
            cause = f"the server was silent for {PATIENCE_SECONDS:g} seconds"
        elif isinstance(error, OSError):
            cause = error.strerror or "no connection to the server"
        else:
            cause = "what arrived has another SHA-256, as a login page would"
        raise InputError(
            f"{corpus.title} could not be fetched: {cause}. Download {corpus.url} and put it in {folder}, "
            "or in a folder that MEKATWIN_DATA names."
        ) from None


def _save_parsed(dataset: Dataset, path: Path) -> None:
    X = dataset.X
    arrays: dict = {"X": X} if isinstance(X, np.ndarray) else {part: getattr(X, part) for part in _CSR_PARTS}
    fields = ("name", "feature_names", "label_names", "label_source")
    about = {field: getattr(dataset, field) for field in fields} | {
        "categories": [*dataset.categories.items()]
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    # Several workers may parse at once, and none may see half a file.
    with TemporaryDirectory(dir=path.parent) as folder:
        np.savez(Path(folder, path.name), Y=dataset.Y, about=json.dumps(about), **arrays)
        Path(folder, path.name).replace(path)


def _load_parsed(path: Path) -> Dataset:
    with path.open("rb") as stream, np.load(stream) as saved:
        about, Y = json.loads(saved["about"].item()), saved["Y"]
        about["categories"] = {column: tuple(values) for column, values in about["categories"]}
        if "X" in saved:
            return Dataset(X=saved["X"], Y=Y, **about)
        shape = len(Y), len(about["feature_names"])
        return Dataset(X=sparse.csr_array(tuple(saved[part] for part in _CSR_PARTS), shape), Y=Y, **about)
