"""Flags, config files, help and launching."""
import os
import pty
import shutil
import subprocess

import numpy as np
import pytest

from harness import CASES, ENVIRONMENT, PROGRAM, Outputs, analyse, refusal, run, write_rows

BED, GROUPS = CASES / "admixed50.bed", CASES / "admixed50.groups.tsv"
COMMANDS = "pca", "sensitivity", "project", "rescale", "ancestry", "assign", "simulate", "plan"


def in_shell(line, folder, status=0):
    """Runs a line in the plainest shell, where the program is called evenpca."""
    done = subprocess.run(["sh", "-c", f'evenpca() {{ "$0" "$@"; }}\n{line}', PROGRAM], cwd=folder,
                          env=ENVIRONMENT, capture_output=True, text=True, errors="replace")
    assert done.returncode == status, done.stderr
    return done


def test_help_and_version():
    assert run("--version", ranks=2).stdout.count("evenpca ") == 1
    overview = run("--help").stdout
    for command in COMMANDS:
        assert f"  {command} " in overview
        page = run(command, "--help").stdout
        assert f"evenpca {command}" in page and "--config" in page
        assert max(map(len, page.splitlines())) <= 100


@pytest.mark.parametrize("arguments, words", [
    (["pcs"], "Did you mean pca?"),
    (["pca", BED], "--out is missing"),
    (["pca", "--out", "x"], "the input is missing"),
    (["pca", BED, "--out", "x", "--targte", "equal"], "Did you mean --target?"),
    (["pca", BED, "--out", "x", "--edge", "0.9"], "belongs to rescale"),
    (["pca", BED, "--out", "x", "-k", "0"], "-k"),
    (["pca", BED, "--out", "x", "--scale", "unit"], "binomial|sd|none"),
    (["pca", BED, "--out", "x", "--block", "6"], "multiple of 4"),
    (["pca", BED, "--out", "x", "--chr", "1", "--chr", "2"], "--chr is given twice"),
    (["pca", BED, "--out", "x", "--maf", "5%"], '--maf: "5%" is not a number'),
    (["pca", BED, "--out", "x", "--maf", "0,05"], '--maf: "0,05" is not a number'),
    (["pca", BED, "--out", "x", "--grid", "2x2"], "needs 4 ranks"),
    (["pca", BED, "--out", "x", "--target", "equal"], "needs groups"),
    (["pca", BED, "--out", "x", "--target", "equal", "--weights", GROUPS], "Give one of them"),
])
def test_wrong_calls(tmp_path, arguments, words):
    assert words in refusal(*arguments, status=2, cwd=tmp_path)
    assert not list(tmp_path.iterdir())


def test_flags_win_over_a_section_over_common_keys(tmp_path):
    config = tmp_path / "run.ini"
    config.write_text(f"\ufeffinput = {BED}\r\nscale = none\ncomponents = 7\nreplicates = 5\n\n"
                      f"[pca]\n  Scale = sd ; as in R\ngroups = {GROUPS}\ntarget = equal\n"
                      "components = 6\n[rescale]\nedge = 0.9\n")
    settings = analyse("pca", "--config", config, "-k", 3, out=tmp_path / "fit").record["settings"]
    assert (settings["components"], settings["scale"], settings["target"]) == (3, "sd", "equal")


def test_an_unknown_key_gets_a_suggestion(tmp_path):
    config = write_rows(tmp_path / "run.ini", [["[pca]"], ["solvr = exact"]])
    message = refusal("pca", BED, "--config", config, "--out", tmp_path / "fit", status=2, ranks=2)
    assert "run.ini, line 2" in message and "Did you mean solver?" in message


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_config_file_with_any_line_ends(tmp_path, end):
    config = tmp_path / "run.ini"
    lines = ["; my run", "", "scale = 'sd' # as in R", "components: 3"]
    config.write_bytes(end.join(lines).encode())
    settings = analyse("pca", BED, "--config", config, out=tmp_path / "fit").record["settings"]
    assert (settings["scale"], settings["components"]) == ("sd", 3)
    config.write_bytes(end.join([*lines, "", "loadings"]).encode())
    assert "line 6" in refusal("pca", BED, "--config", config, "--out", tmp_path / "x", status=2)


@pytest.mark.parametrize("text, encoding, status, words", [
    ('reference = "A","B"', "utf-8", 2, "line 1: ,\"B\" follows the closing quote"),
    ("; my run\nscale = sd\n", "utf-16-le", 1, "UTF-16")])
def test_no_part_of_a_config_file_is_passed_over(tmp_path, text, encoding, status, words):
    config = tmp_path / "run.ini"
    config.write_text(text, encoding)
    assert words in refusal("pca", BED, "--config", config, "--out", tmp_path / "x", status=status)


@pytest.mark.parametrize("name", ["it's $HOME; a fit", "caf\udce9 `x`\n\udcff", "-Zürich"])
def test_the_recorded_command_repeats_the_run(tmp_path, name):
    for suffix in ".bed", ".bim", ".fam":
        shutil.copy(BED.with_suffix(suffix), tmp_path / f"{name}{suffix}")
    first = Outputs(tmp_path / f"{name}.fit",
                    run("pca", "--scale", "sd", "-k", 3, f"--out={name}.fit", "--", f"{name}.bed",
                        cwd=tmp_path))
    scores = first.path("scores.tsv").read_text()
    first.path("scores.tsv").unlink()
    in_shell(first.record["command"], tmp_path)
    assert first.path("scores.tsv").read_text() == scores


def test_the_recorded_command_reads_standard_input_again(tmp_path):
    calls = np.random.default_rng(1).choice(["0/0", "0/1", "1/1"], (40, 6))
    write_rows(tmp_path / "piped", [
        ["##fileformat=VCFv4.2"],
        "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT a b c d e f".split(),
        *([1, j + 1, ".", "A", "G", ".", ".", ".", "GT", *row] for j, row in enumerate(calls))])
    first = Outputs(tmp_path / "fit", in_shell("evenpca pca - -k 2 --out fit <piped", tmp_path))
    scores = first.path("scores.tsv").read_text()
    first.path("scores.tsv").unlink()
    in_shell(f"cat piped | {first.record['command']}", tmp_path)
    assert first.path("scores.tsv").read_text() == scores


@pytest.mark.parametrize("redirection, cause", [(">/dev/full", "No space left on device"),
                                                (">&-", "Bad file descriptor")])
@pytest.mark.parametrize("arguments", ["--version", "pca --help", "plan --samples 99 --markers 999",
                                       "simulate --samples 99 --markers 99 --out x"])
def test_a_failed_write_to_standard_output_is_an_error(tmp_path, arguments, redirection, cause):
    done = in_shell(f"evenpca {arguments} {redirection}", tmp_path, status=1)
    assert f"evenpca: error: cannot write to standard output: {cause}" in done.stderr


def test_an_output_never_replaces_an_input(tmp_path):
    labels = tmp_path / "fit.scores.tsv"
    labels.write_text(GROUPS.read_text())
    assert "would replace an input" in refusal("pca", BED, "--groups", labels, "--out",
                                               tmp_path / "fit", status=2)
    assert "would replace an input" in refusal("pca", BED, "--remove", f"{GROUPS},{labels}",
                                               "--out", tmp_path / "fit", status=2)
    assert labels.read_text() == GROUPS.read_text()


def test_another_command_on_the_same_prefix_keeps_the_record_and_the_report(tmp_path):
    fit = analyse("pca", BED, "--groups", GROUPS, out=tmp_path / "x")
    earlier = {suffix: fit.path(suffix).read_bytes() for suffix in ("run.json", "html")}
    for _ in range(2):
        later = analyse("rescale", fit.path("map.tsv"), out=fit.prefix)
        assert later.record["analysis"] == "rescale"
        assert {suffix: fit.path(f"pca.{suffix}").read_bytes() for suffix in earlier} == earlier


@pytest.mark.parametrize("rescaled", [False, True])
def test_a_rerun_leaves_no_file_that_passes_for_its_own(tmp_path, rescaled):
    fit = analyse("pca", BED, "--loadings", "--evec", out=tmp_path / "x")
    loadings = fit.path("loadings.tsv").read_text()
    fit.path("prune.in").write_text("from PLINK")
    if rescaled:
        analyse("rescale", fit.path("map.tsv"), "--groups", GROUPS, out=fit.prefix)
    assert "x.earlier.*" in analyse("pca", BED, "--scale", "sd", out="x", cwd=tmp_path).stdout
    for suffix in "loadings.tsv", "evec", "pca.html", "pca.run.json":
        assert not fit.path(suffix).exists()
    assert fit.path("earlier.loadings.tsv").read_text() == loadings
    assert fit.path("prune.in").read_text() == "from PLINK"
    assert "x.earlier.*" not in analyse("pca", BED, out=fit.prefix).stdout


def test_a_fit_keeps_the_map_of_a_projection_on_its_prefix(tmp_path):
    model = analyse("pca", BED, "-k", 2, out=tmp_path / "fit").path("model")
    placed = analyse("project", BED, "--model", model, out=tmp_path / "x")
    earlier = placed.path("map.tsv").read_text()
    assert analyse("pca", BED, out=placed.prefix).path("project.map.tsv").read_text() == earlier


def test_a_prefix_in_another_encoding_knows_its_earlier_files(tmp_path):
    fit = analyse("pca", BED, "--loadings", out=tmp_path / "caf\udce9")
    analyse("pca", BED, out=fit.prefix)
    assert fit.path("earlier.loadings.tsv").exists() and not fit.path("loadings.tsv").exists()


def test_a_batch_log_is_plain_and_a_terminal_gets_the_same_summary(tmp_path):
    batch = run("pca", BED, "--out", tmp_path / "fit")
    assert not set(batch.stdout + batch.stderr) & {"\r", "\x1b"}
    reader, terminal = pty.openpty()
    subprocess.run([PROGRAM, "pca", BED, "--out", tmp_path / "fit"], stdout=terminal,
                   stderr=terminal, env=ENVIRONMENT, check=True)
    assert batch.stdout.splitlines()[1] in os.read(reader, 4096).decode()
    assert run("pca", BED, "--out", tmp_path / "fit", "--quiet").stdout == ""
