"""What the tests of the map, of project and of the model share."""
import struct
import zlib

import numpy as np

from harness import analyse, write_bed, write_rows

HEADER = struct.Struct("<16sIIQQQQIBBBB6d")
ALL_AXES = "--model-axes", "all"


def other_notes(projected):
    """The notes of a run of project, apart from the one that a model with all axes always gets."""
    return [note for note in projected.record["notes"] if "holds personal data" not in note]


def fit_some(prefix, members, out, *options, **run):
    """Builds the axes from the samples with these IDs, and places the others. The model has all
    axes, however few the members."""
    listed = write_rows(f"{out}.members.txt", [(i,) for i in members])
    return analyse("pca", prefix, "--reference", listed, *ALL_AXES, *options, out=out, **run)


def fit_first(folder, dosages, members, *options, groups=None, **run):
    """The same for an array, whose first rows are the members."""
    prefix = write_bed(folder / "cohort", dosages, groups)
    return fit_some(prefix, [f"S{i + 1}" for i in range(members)], folder / "fit", *options, **run)


def relative_error(values, truth):
    return np.sqrt(((values - truth) ** 2).sum(axis=0) / (truth ** 2).sum(axis=0))


def slope(y, x):
    return (x * y).sum(axis=0) / (x * x).sum(axis=0)


def masked(dosages, share, seed):
    return np.where(np.random.default_rng(seed).random(dosages.shape) < share, np.nan, dosages)


def leave_one_out(dosages, axes, positions):
    """Where each sample is placed by a whole new fit without it, on axes signed as `positions`."""
    called = ~np.isnan(dosages)
    filled, mask = np.nan_to_num(dosages).astype(np.float32), called.astype(np.float32)
    totals, counts = filled.sum(axis=0), mask.sum(axis=0)
    places = []
    for i in range(len(dosages)):
        others = np.arange(len(dosages)) != i
        mean = (totals - filled[i]) / (counts - mask[i])
        variance = mean * (1 - mean / 2)
        z = filled - mean
        z *= mask
        z *= np.divide(1, np.sqrt(variance), where=variance > 0, out=np.zeros_like(mean))
        gram = (z @ z.T).astype(float)[np.ix_(others, others)]
        values, vectors = (part[..., ::-1][..., :axes] for part in np.linalg.eigh(gram))
        mix = np.zeros((len(z), axes), np.float32)
        mix[others] = vectors * np.sign((vectors * positions[others]).sum(axis=0)) / values ** 0.5
        seen = (z.T @ mix)[called[i]].astype(float)
        place = np.linalg.solve(seen.T @ seen, z[i, called[i]] @ seen)
        places.append(place / np.sqrt(gram.diagonal().max()))
    return np.array(places)


def read_model(path):
    """A model file, read as docs/model.md describes it."""
    raw = path.read_bytes()
    names = ("magic version axes bytes markers input_markers members groups scale target "
             "noise_rule personal trace noise_edge radius spread noise heterozygosity").split()
    model = dict(zip(names, HEADER.unpack_from(raw)))
    assert model["bytes"] == len(raw) and raw == sealed(raw)
    axes, markers, at = model["axes"], model["markers"], HEADER.size
    for name, kind, count in (("axis", "<f8," * 5 + "<u8", axes), ("position", "<i8", markers),
                              ("numbers", f"({3 + axes},)<f4", markers)):
        model[name] = np.frombuffer(raw, kind, count, at)
        at += model[name].nbytes
    model["texts"] = np.array(raw[at:-4].decode().split("\0")[:-1]).reshape(markers, 4)
    return model


def sealed(raw):
    """A model's bytes with the checksum made right."""
    return bytes(raw[:-4]) + struct.pack("<I", zlib.crc32(raw[:-4]))
