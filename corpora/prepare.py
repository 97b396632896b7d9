"""Lay out downloaded benchmark corpora for OUTSPACE_CORPORA and check their counts.

Nothing is downloaded. README.md, beside this script, says which files each corpus needs.
"""

from __future__ import annotations

import argparse
import gzip
import hashlib
import pickle
import shutil
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from outspace import read
from outspace.vision import images

SCENE_CLASSES = ("sky", "tree", "road", "grass", "water", "building", "mountain", "foreground")
SCENE_VOID = 255
SCENE_TWINS = (
    "1000288", "9000288", "1000875", "9000875", "1001184", "9001184",
    "6000068", "6000318", "6000117", "6000324", "6000257", "6000348",
)  # fmt: skip
NETTALK_HEADER_LINES = 10

Counts = dict[str, tuple[int, int]]


class Corpus(NamedTuple):
    lay_out: Callable[[Path, Path], None]  # (downloads, destination)
    count: Callable[[Path, str], tuple[int, int]]  # (destination, part) -> inputs, sites
    expected: Counts


def find(folder: Path, *names: str) -> Path:
    """The one file or folder, at any depth, with the first of `names` that occurs."""
    for name in names:
        found = sorted(folder.rglob(name))
        if len(found) > 1:
            raise ValueError(f"both {found[0]} and {found[1]} could be meant; remove one")
        if found:
            return found[0]
    raise FileNotFoundError(f"{folder} holds no {names[0]}; are its archives unpacked?")


def copy(source: Path, destination: Path, *names: str) -> None:
    """Copy files by name, packing or unpacking gzip where the download differs."""
    for name in names:
        plain = name.removesuffix(".gz")
        path = find(source, name, plain, f"{plain}.gz")
        data = path.read_bytes()
        if path.name != name:
            data = gzip.decompress(data) if name == plain else gzip.compress(data, mtime=0)
        (destination / name).write_bytes(data)


def copier(*names: str) -> Callable[[Path, Path], None]:
    return lambda source, destination: copy(source, destination, *names)


def write_lines(path: Path, lines: Iterable[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="\n")


def lay_out_wsj(source: Path, destination: Path) -> None:
    for part in ("combined", "tagged"):
        (destination / part).mkdir(exist_ok=True)
        for path in find(source, part).glob("wsj_*"):
            shutil.copyfile(path, destination / part / path.name)


def lay_out_nettalk(source: Path, destination: Path) -> None:
    copy(source, destination, "nettalk.data", "nettalk.names")
    entries = (destination / "nettalk.data").read_text("ascii").splitlines()[NETTALK_HEADER_LINES:]
    # The split numbers its labels in the ASCII order of the dictionary's symbols.
    phonemes = sorted({symbol for entry in entries if entry for symbol in entry.split()[1]})
    for part in ("train", "test"):
        names = f"nettalk_phoneme_{part}.txt", f"nettalk_stress_{part}.txt"
        copy(source, destination, *names)
        sounds = decode_nettalk(destination / names[0], phonemes)
        stresses = decode_nettalk(destination / names[1], list("012<>"))
        if [word for word, _ in sounds] != [word for word, _ in stresses]:
            raise ValueError(f"{names[0]} and {names[1]} hold different words")
        rows = zip(sounds, stresses, strict=True)
        write_lines(destination / f"{part}.tsv", (f"{w}\t{p}\t{s}" for (w, p), (_, s) in rows))


def decode_nettalk(path: Path, symbols: list[str]) -> list[tuple[str, str]]:
    """(word, labels) pairs. After "im" come three one-hot letters of 27 bits; ours is second."""
    words = []
    for block in path.read_text("ascii").strip().split("\n\n"):
        rows = [line.split() for line in block.splitlines()]
        letters = "".join(chr(ord("a") + row[1][2 + 27 :].index("1")) for row in rows)
        words.append((letters, "".join(symbols[int(row[2])] for row in rows)))
    return words


def lay_out_scenes(source: Path, destination: Path) -> None:
    for folder in ("images", "labels"):
        (destination / folder).mkdir(exist_ok=True)
    labels, photos = find(source, "labels"), sorted(find(source, "images").glob("*.jpg"))
    for photo in photos:
        shutil.copyfile(photo, destination / "images" / photo.name)
        regions = np.loadtxt(labels / f"{photo.stem}.regions.txt", dtype=int, ndmin=2)
        mask = np.where(regions < 0, SCENE_VOID, regions)
        (destination / "labels" / f"{photo.stem}.png").write_bytes(images.mask_png(mask))
    write_lines(destination / "classes.txt", SCENE_CLASSES)
    for part, names in split_scenes([photo.stem for photo in photos]).items():
        write_lines(destination / f"{part}.txt", sorted(names))


def split_scenes(names: list[str]) -> dict[str, list[str]]:
    """Shuffle by the hash of the name. A photograph that occurs twice stays in train."""
    single = [name for name in names if name not in SCENE_TWINS]
    single.sort(key=lambda name: hashlib.sha256(name.encode()).hexdigest())
    train = [name for name in names if name not in single[:200]]
    return {"test": single[:100], "val": single[100:200], "train": train}


class ArrayUnpickler(pickle.Unpickler):
    """Builds NumPy arrays and nothing else, so a downloaded pickle cannot run code."""

    def find_class(self, module: str, name: str) -> object:
        allowed = {
            "ndarray": np.ndarray,
            "dtype": np.dtype,
            "_reconstruct": np.empty(0).__reduce__()[0],
        }
        if module.partition(".")[0] != "numpy" or name not in allowed:
            raise pickle.UnpicklingError(f"the pickle holds {module}.{name}, not only arrays")
        return allowed[name]


def lay_out_snakes(source: Path, destination: Path) -> None:
    with find(source, "snakes.pickle").open("rb") as file:
        data = ArrayUnpickler(file, encoding="latin1").load()
    for part in ("train", "test"):
        arrays = {
            f"{kind.lower()}{index:03}": np.asarray(array, dtype=np.uint8)
            for kind in "XY"
            for index, array in enumerate(data[f"{kind}_{part}"])
        }
        np.savez_compressed(destination / f"{part}.npz", **arrays)


def totals(sizes: Iterable[int]) -> tuple[int, int]:
    sizes = list(sizes)
    return len(sizes), sum(sizes)


def sentence_counter(format: str) -> Callable[[Path, str], tuple[int, int]]:
    return lambda folder, part: totals(map(len, read(folder / part, format)))


def count_letters(folder: Path, part: str) -> tuple[int, int]:
    with gzip.open(folder / part, "rt", encoding="ascii") as file:
        return totals(Counter(line.split()[3] for line in file).values())


def count_nettalk(folder: Path, part: str) -> tuple[int, int]:
    return totals(len(line.split()[0]) for line in (folder / part).read_text("ascii").splitlines())


def count_scenes(folder: Path, part: str) -> tuple[int, int]:
    names = (folder / part).read_text("ascii").split()
    pairs = (
        images.read_pair(folder / f"images/{n}.jpg", folder / f"labels/{n}.png") for n in names
    )
    return totals(int((mask != SCENE_VOID).sum()) for _, mask in pairs)


def count_snakes(folder: Path, part: str) -> tuple[int, int]:
    with np.load(folder / part) as arrays:
        return totals(arrays[name].size for name in arrays if name.startswith("y"))


def plain(count: Callable[[Path, str], tuple[int, int]], expected: Counts) -> Corpus:
    """A corpus that is used as it is downloaded."""
    return Corpus(copier(*expected), count, expected)


CORPORA = {
    "ud-ewt": plain(
        sentence_counter("conllu"),
        {
            "en_ewt-ud-train.conllu.gz": (12_544, 204_577),
            "en_ewt-ud-dev.conllu": (2_001, 25_147),
            "en_ewt-ud-test.conllu": (2_077, 25_094),
        },
    ),
    "wsj-sample": Corpus(lay_out_wsj, sentence_counter("ptb"), {"combined": (3_914, 94_084)}),
    "conll2000": plain(
        sentence_counter("conll"), {"train.txt": (8_936, 211_727), "test.txt": (2_012, 47_377)}
    ),
    "conll2002": plain(
        sentence_counter("conll"),
        {"esp.train": (8_323, 264_715), "esp.testa": (1_915, 52_923), "esp.testb": (1_517, 51_533)},
    ),
    "ocr": plain(count_letters, {"letter.data.gz": (6_877, 52_152)}),
    "nettalk": Corpus(
        lay_out_nettalk, count_nettalk, {"train.tsv": (1_000, 7_230), "test.tsv": (1_000, 7_242)}
    ),
    "stanford-background": Corpus(
        lay_out_scenes,
        count_scenes,
        {"train.txt": (515, 38_616_977), "val.txt": (100, 7_543_270), "test.txt": (100, 7_492_783)},
    ),
    "snakes": Corpus(
        lay_out_snakes, count_snakes, {"train.npz": (200, 7_566), "test.npz": (100, 3_750)}
    ),
}


def prepare(name: str, downloads: Path | None, root: Path) -> None:
    """Lay out one corpus if there are downloads, then raise ValueError if a count is off."""
    corpus, destination = CORPORA[name], root / name
    if downloads:
        destination.mkdir(parents=True, exist_ok=True)
        corpus.lay_out(downloads / name, destination)
    for part, (inputs, sites) in corpus.expected.items():
        found = corpus.count(destination, part)
        if found != (inputs, sites):
            raise ValueError(
                f"{destination / part} has {found[0]:,} inputs and {found[1]:,} labels, "
                f"not {inputs:,} and {sites:,}"
            )


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the folder that OUTSPACE_CORPORA will name")
    parser.add_argument(
        "--from", dest="downloads", type=Path, help="the downloads; without it, only check"
    )
    args = parser.parse_args(argv)
    source = args.downloads or args.root
    if args.downloads and args.root.resolve().is_relative_to(source.resolve()):
        parser.error("the output must lie outside the downloads, which it would overwrite")
    present = [name for name in CORPORA if (source / name).is_dir()]
    if not present:
        parser.error(f"{source} has none of the folders {', '.join(CORPORA)}")
    failed = False
    for name in CORPORA:
        if name not in present:
            print(f"{name}: absent")
            continue
        try:
            prepare(name, args.downloads, args.root)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:
            print(f"{name}: {error}", file=sys.stderr)
            failed = True
        except LookupError:
            print(f"{name}: a file lacks a field; is it the one README.md names?", file=sys.stderr)
            failed = True
        else:
            print(f"{name}: ok")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
