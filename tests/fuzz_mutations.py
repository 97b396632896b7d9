"""Random damage to bytes, JSON and arrays."""

import copy
import math

import numpy as np

NUMBERS = [
    -(2**63), -(2**31), -2, -1, 0, 1, 2, 3, 7, 8, 9, 16, 17, 255, 1000, 4000, 65_535, 2**31 - 1,
    2**31, 2**32, 2**64, 10**400, -0.0, 0.5, 1e-9, 1e-300, 1e12, 1e30, 1e308, 2.0**-30, 2.0**30,
    math.inf, -math.inf, math.nan,
]  # fmt: skip
VALUES = [None, True, False, "", "inf", "\0", "\ud800", "O", "B-NP", [], {}, [[]], [0], {"a": 1}]
DTYPES = ["?", "u1", "i2", "u2", ">u2", "i4", "u4", ">u4", "i8", "f2", "f4", "f8", ">f8", "S2"]


def edited(rng, data, pieces):
    """A few edits to a str or bytes, some of which insert one of `pieces`."""
    for _ in range(rng.choice([1, 1, 1, 2, 3, 8])):
        start = rng.randint(0, len(data))
        end = min(len(data), start + rng.choice([0, 0, 1, 1, 2, 4, 30]))
        other = rng.randint(0, len(data))
        if rng.random() < 0.05:
            data = data[:start]
            continue
        new = rng.choice([data[:0], data[other : other + 20], *rng.choices(pieces, k=3)])
        data = data[:start] + new * rng.choice([1] * 30 + [2, 3, 300]) + data[end:]
    return data


def overwritten(rng, data):
    """Offsets stay valid, so the damage gets further than an insertion's."""
    data = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        # A ZIP's directory is at its end, and an array's header at its start.
        reach = rng.choice([len(data), 128, 1000])
        data[rng.randrange(min(reach, len(data))) * rng.choice([1, -1])] = rng.randrange(256)
    return bytes(data)


def edit_json(rng, document, donor):
    """Change one value in place, perhaps to what `donor` has there."""
    holder, key = document, rng.choice(list(document))
    donor = donor.get(key)
    while isinstance(holder[key], dict | list) and holder[key] and rng.random() < 0.85:
        holder = holder[key]
        key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        donor = donor.get(key) if isinstance(donor, dict) else None
    value, action = holder[key], rng.random()
    if action < 0.1:
        del holder[key]
    elif action < 0.3:
        holder[key] = copy.deepcopy(donor)
    elif action < 0.45:
        holder[key] = copy.deepcopy(rng.choice(VALUES))
    elif isinstance(value, list) and value:
        shuffled = rng.sample(value, len(value))
        holder[key] = rng.choice([shuffled, value[1:], value[:1], value + value[:1], value * 50])
    elif isinstance(value, str):
        holder[key] = edited(rng, value, ["9", "-", ",1", "\0", "\ud800", " + word[8]"])
    else:
        holder[key] = rng.choice(NUMBERS)


def edited_array(rng, array):
    action = rng.randrange(10)
    flat = array.flatten()
    if action == 0:
        return np.zeros(array.shape, rng.choice(DTYPES))
    if action == 1 or not flat.size or not array.ndim or array.dtype.kind not in "iuf":
        return rng.choice([flat, flat[:0], array[None], array.T, np.zeros((), array.dtype)])
    if action == 2:
        return rng.choice([array[1:], array[:-1], np.concatenate([array, array[:1] * 0])])
    if action == 3:
        return np.array(rng.sample(list(flat), flat.size)).reshape(array.shape)
    if array.dtype.kind == "f":
        extremes = [0, -1, 5e-324, 1e308, -1e308, math.inf, -math.inf, math.nan]
    else:
        bounds = np.iinfo(array.dtype)
        extremes = [0, 1, 2, rng.randrange(20), bounds.min, bounds.max]
    with np.errstate(all="ignore"):
        flat[slice(None) if action == 4 else rng.randrange(flat.size)] = rng.choice(extremes)
    return flat.reshape(array.shape)
