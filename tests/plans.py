"""Reads what plan prints, and what a run then took."""
import math
import os
import re
import resource

import pytest

from harness import run

MIB = 2 ** 20
measures_memory = pytest.mark.skipif("EVENPCA_SANITIZED" in os.environ,
                                     reason="the sanitizer's memory would count")


class Plan:
    def __init__(self, *arguments, **options):
        self.text = run("plan", *arguments, **options).stdout

    def __getitem__(self, label):
        return re.search(rf"^{label} +(.*)", self.text, re.MULTILINE)[1]

    def sizes(self, label):
        return [float(number) * 1024 ** (1 + "KMGT".index(unit))
                for number, unit in re.findall(r"([\d.]+) ([KMGT])iB", self[label])]

    @property
    def peak(self):
        return self.sizes("Memory")[0]

    @property
    def least(self):
        return self.sizes("Memory")[2]


def peak(outputs):
    return outputs.record["total"]["peak_bytes"]["max"]


def address_space(kilobytes, kind=resource.RLIMIT_AS):
    """A preexec_fn that does what ulimit -v does."""
    return lambda: resource.setrlimit(kind, (1024 * kilobytes,) * 2)


def tight_limit(*arguments):
    """A few MiB more than the least that the run can do with."""
    return round(Plan(*arguments).least / MIB) + 8


def traffic_model(n, m, k, products, p, q):
    """Mean bytes per rank in the load, the solve and the rest, as docs/scaling.md gives them."""
    if p * q == 1:
        return [0, 0, 0]
    sample_side, marker_side = (q > 1) * n / p, (p > 1) * m / q
    a_round = 32 * p * max(1, 2 ** 18 // n)
    dealt = math.ceil(m / q / a_round) * a_round
    collected = 32 * ((2 * k + 4) * n * (1 - 1 / p) + (k + 5) * m * (1 - 1 / q)) / (p * q)
    shared = 16 * n * (p > 1) + 2 * m
    return [n / p * dealt / 4 * (1 - 1 / p) + 6 * n,
            products * (16 * sample_side + 8 * marker_side + 4000),
            4 * (k * k + 21 * k + 40) * sample_side + 80 * marker_side + shared + collected]


def traffic(record):
    """The measured parts, and the model's."""
    load, solve, total = (part["comm_bytes"]["mean"] for part in
                          (record["stages"]["load"], record["stages"]["solve"], record["total"]))
    return [load, solve, total - load - solve], traffic_model(
        record["counts"]["samples"], record["counts"]["markers"], record["fit"]["axes"],
        record["fit"]["products"], record["grid"]["rows"], record["grid"]["columns"])
