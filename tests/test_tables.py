"""Users' tables about samples and groups, as people save them."""
import gzip

import pytest

from harness import Table, analyse, drifted_groups, read_columns, refusal, write_bed, write_rows

IDS = [f"HG{i:02d}" for i in range(1, 7)]
FAMILIES = ["F1", "F1", "F2", "F2", "F3", "F3"]
GROUPS = ["French Basque", "Yoruba", "Québec"] * 2


def lines(template, header=""):
    return header + "".join(template.format(f=f, i=i, g=g, n=n + 1, sex="MF"[n % 2])
                            for n, (f, i, g) in enumerate(zip(FAMILIES, IDS, GROUPS)))


def group_arguments(folder, text, name="labels.txt", ids=IDS, families=FAMILIES):
    """`rescale` is the cheapest command that reads groups."""
    table = write_rows(folder / "in.tsv", [("FID", "IID", "PC1", "PC2"),
                                           *((f, i, 0.1, 0.2) for f, i in zip(families, ids))])
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return "rescale", table, "--groups", folder / name


def read_groups(folder, text, *options, **keywords):
    out = analyse(*group_arguments(folder, text, **keywords), *options, out=folder / "out")
    return out.table("rescaled")["group"], " ".join(out.record["notes"])


GROUP_FORMS = {
    "tabs": lines("{i}\t{g}\n"),
    "spaces": lines('  {i}   "{g}"\n'),
    "spreadsheet": lines('"{i}";"{g}";;\r\n', "\ufeffCohort 2024;;;\r\n;;;\r\nProbe;Volk;;\r\n"),
    "carriage returns": lines("{i},{g}\r", "Sample ID,Population\r"),
    "cluster file": lines('{f} {i} "{g}"\n'),
    "other families": lines("0\t{i}\t{g}\n", "#FID\tIID\tPOP\n"),
    "group first": lines("{g},{i}\n"),
    "more columns": lines("{n},{sex},{g},{i},3{n}.5\n", ",sex,pop,sample,age\n"),
    "sexes beside an unknown heading": lines("{i}\t{sex}\t{g}\n", "sample\tsex\tspecies\n"),
    "one family ID differs": lines("{f}\t{i}\t{g}\n").replace("F2\tHG03", "F9\tHG03"),
    "a namesake in another family": lines("{f}\t{i}\t{g}\n", "F9\tHG03\tYoruba\n"),
    "row names": lines('"{i}" "{g}"\n', '"pop"\n'),
    "row names between tabs": lines("{i}\t{sex}\t{g}\n", "site\tpop\n"),
    "row numbers between tabs": lines("{n}\t{i}\t{sex}\t{g}\n", "Probe\tsite\tpop\n"),
    "row names and IDs": lines("{i}\t{i}\t{sex}\t{g}\n", "id\tsite\tpop\n"),
    "an unheaded remark": lines("{i}\t{g}\n", "Probe\tpop\n").replace("que\n", "que\tnew\n", 1),
    "joined IDs": lines("{f}_{i}\t{g}\n"),
    "extra and repeated IDs": lines("{i}\t{g}\n", "NA12878\tCEU\nHG02\tYoruba\n"),
    "comments": lines("{i}\t{g}\n\n# checked\n", "# labels, version 2\n"),
    "remarks between spaces": lines('{i} "{g}" # checked\n', "# ID pop\n"),
    "lists in cells": lines("{i},{g},study{n};panel\n", "ID,pop,sources\n"),
    "from a web page": lines("{i}\u00a0,{g}\n").replace(" ", "\u00a0"),
    "UTF-16": lines("{i}\t{g}\r\n", "\ufeff# " + "\U0001f9ec" * 9000 + "\r\n").encode("utf-16-le"),
    "UTF-16, big-endian": lines("{i}\t{g}\n", "\ufeff").encode("utf-16-be"),
    "gzip": gzip.compress(lines("{i}\t{g}\n").encode()),
}


@pytest.mark.parametrize("form", GROUP_FORMS)
def test_forms_of_a_group_table(tmp_path, form):
    assert read_groups(tmp_path, GROUP_FORMS[form])[0] == GROUPS


@pytest.mark.parametrize("column, expected", [("REGION", GROUPS), ("4", GROUPS), ("FID", FAMILIES)])
def test_group_column(tmp_path, column, expected):
    text = lines("{f},{i},P{n},{g}\n", "FID,IID,pop,region\n")
    assert read_groups(tmp_path, text, "--group-column", column)[0] == expected


@pytest.mark.parametrize("text, column, expected", [
    (lines("{i}\t{g}\tEUR\n"), 2, GROUPS),
    (lines("{i}\t{sex}\t{g}\n"), 3, GROUPS),
    (lines("{i}\t{g}\n").replace("HG05\tYoruba", "HG05\t\twithdrawn"), 2,
     [*GROUPS[:4], "NA", GROUPS[5]]),
    (lines("{i},3{n}\n", "sample,age\n"), "age", [f"3{n}" for n in range(1, 7)])])
def test_a_column_in_doubt_is_asked_for(tmp_path, text, column, expected):
    assert "--group-column" in refusal(*group_arguments(tmp_path, text), "--out", tmp_path / "o")
    assert read_groups(tmp_path, text, "--group-column", column)[0] == expected


@pytest.mark.parametrize("spelling, cause", [
    ("/scratch/" + "long/" * 20 + "{}.sorted.dedup.bam", "one has a prefix and a suffix"),
    ("{}.1", "one has a suffix")])
def test_both_spellings_of_an_id_are_shown(tmp_path, spelling, cause):
    names = [f"pop_{i}" for i in IDS]
    arguments = group_arguments(tmp_path, lines("pop_{i}\t{g}\n"), ids=map(spelling.format, names))
    message = refusal(*arguments, "--out", tmp_path / "out")
    theirs = spelling.format(names[0])
    assert f"'pop_HG01' on line 1 is not taken for the sample '{theirs}': {cause}" in message


def test_family_ids_tell_namesakes_apart(tmp_path):
    samples = {"ids": ["1", "2", "1", "2"], "families": ["A", "A", "B", "B"]}
    assert read_groups(tmp_path, "B 1 x\nA 1 y\nB 2 y\nA 2 z\n", **samples)[0] == list("yzxy")
    message = refusal(*group_arguments(tmp_path, "1 x\n2 y\n", **samples), "--out", tmp_path / "o")
    assert "'1' in family 'A' and another in family 'B'" in message


@pytest.mark.parametrize("header, row", [
    ('"","Probe","pop"\n', "{},{},{}\n"), ('"id" "pop"\n', '"{}" {} {}\n')])
def test_row_numbers_are_not_taken_for_numeric_ids(tmp_path, header, row):
    text = header + "".join(map(row.format, (1, 2, 3), (3, 1, 2), "cab"))
    assert read_groups(tmp_path, text, ids="123", families="000")[0] == list("abc")


def test_groups_that_began_as_family_ids_may_be_revised(tmp_path):
    text = lines("{f}\t{i}\n", "pop\tIID\n").replace("F3\tHG06", "F1\tHG06")
    assert read_groups(tmp_path, text)[0] == [*FAMILIES[:5], "F1"]


@pytest.mark.parametrize("slip, words", [("yoruba", "letter case"), ("Yoruba.", "punctuation")])
def test_labels_that_nearly_agree_are_noted(tmp_path, slip, words):
    groups, notes = read_groups(tmp_path, lines("{i}\t{g}\n").replace("Yoruba", slip, 1))
    assert groups[1] == slip and f"'{slip}' and 'Yoruba' differ only in {words}" in notes


def test_near_misses_are_named(tmp_path):
    groups, notes = read_groups(tmp_path, lines("{i}\t{g}\n").replace("HG03", "hg03"))
    assert groups == [*GROUPS[:2], "NA", *GROUPS[3:]]
    assert "'hg03' on line 3 is not taken for the sample 'HG03'" in notes and "letter case" in notes


@pytest.mark.parametrize("text, cause", [
    (lines("{i}\t{g}\n") + "HG02\tHan\n", "line 7: the sample 'HG02' has 'Han' here, but 'Yoruba' "
                                          "on line 2"),
    (lines("{i}\t{g}\n").lower(), "they differ in letter case"),
    (lines("{i}\t{g}\n").replace("HG0", "HG-"), "punctuation, spaces or leading zeros"),
    (lines("lab_{i}\t{g}\n"), "one has a prefix"),
    (lines("{i}.bam\t{g}\n"), "one has a suffix"),
    (lines("X{n}\t{g}\n"), "Is it for another data set?"),
    (lines("{i}\n"), "has no column of groups"),
    (lines("{i}\t{g}\tbatch{sex}\n"), "several columns that may hold the groups"),
    ("HG01 West Africa\nHG02 West Africa\nHG03 West Europe\nHG04 East Asia\n", "several columns"),
    (",".join(IDS) + "\n" + ",".join(GROUPS), "line 1: 6 samples stand side by side"),
    (lines("{i} {g}\n"), "line 2: there are 2 cells, but 3 on line 1. Put quotation marks"),
    (lines('{i} "{g}" x\n', "Sample ID pop region\n"), "line 2: there are 3 cells, but 4 on"),
    (lines("{i}\t{g}\n").replace("1\t", "1 "), "line 1: 'HG01 French Basque' is one cell"),
    (lines("{i}\t\t{g}\n", "ID\tpop\n").replace("1\t", "1"), "line 3: there are more cells than"),
    ("HG01\tHG02\tA\nHG02\tHG01\tB\n", "names samples in both column 1 and column 2"),
    ("IID,group\nHG01,Han, North\n", "line 2: there are more cells than headings"),
    (lines("{i},{sex},{g},5\n", "site,pop,age\n"), "line 2: there are more cells than headings"),
    ('HG01,"Han\nHG02,Han\n', "line 1: a quotation mark is never closed"),
    (lines("{i}\t{g}\n").encode("latin-1"), "line 3: the group's name is not UTF-8"),
    (lines("{i}\t{g}\n").encode("utf-16")[:-1], "as UTF-16 text: it is truncated"),
    (lines("{i}\t{g}\n").encode("utf-16-le"), "UTF-16"),
    ("IID\tgroup\n", "has no rows of data")])
def test_faulty_group_tables(tmp_path, text, cause):
    message = refusal(*group_arguments(tmp_path, text), "--out", tmp_path / "out")
    assert "labels.txt" in message and cause in message


def fit_arguments(folder, option, text):
    cohort = write_bed(folder / "in", drifted_groups(1, [6], 40)[0], GROUPS, IDS)
    (folder / "table.txt").write_text(text, encoding="utf-8")
    return ("pca", cohort, "-k", 1, "--groups", f"{cohort}.groups.tsv", "--min-group", 1,
            option, folder / "table.txt")


def members(folder, option, text):
    return analyse(*fit_arguments(folder, option, text), out=folder / "out").table("scores")


@pytest.mark.parametrize("text", [
    "French Basque\t0.5\nYoruba\t0.125\nQuébec\t0.375\n",
    "Census of 2020\n\nFrench Basque\t50%\nYoruba\t12.5%\nQuébec\t37.5%\nTotal\t100%\n",
    "Volk;Anteil\nquébec;0,375\nYORUBA;0,125\nFrench Basque;0,5\n",
    'pop,people\nFrench Basque,"2,000,000"\nYoruba,"500,000"\nQuébec,"1,500,000"\n',
    "French Basque\t2,000\nYoruba\t500.0\nQuébec\t1,500\n",
    "French Basque\t4 000\nYoruba\t1 000\nQuébec\t3 000\n",
    "French Basque\t4,000\nYoruba\t1,000\nQuébec\t3,000\n",
    "n\tshare\nFrench Basque\t9\t4\nYoruba\t9\t1\nQuébec\t9\t3\n",
    '"pop" "n" "share"\n"1" "French Basque" 9 4\n"2" "Yoruba" 9 1\n"3" "Québec" 9 3\n',
    '"","pop","n"\n"1","French Basque",4\n"2","Yoruba",1\n"3","Québec",3\n',
    'Table 1\ngroup share\n"French Basque" 4\nYoruba 1\nQuébec 3\n',
    "4\tFrench Basque\n#9\tYoruba\n1\tYoruba\n3\tQuébec\n",
    "sampled,share,group\n2,1/2,French Basque\n2,1/8,Yoruba\n2,3/8,Québec\n"])
def test_forms_of_a_target(tmp_path, text):
    weights = members(tmp_path, "--target", text).numbers("weight")
    assert weights == pytest.approx([4 / 16, 1 / 16, 3 / 16] * 2)


@pytest.mark.parametrize("text", [
    lines("{i}\t{n}\n"), lines("{i} {i} {n}.0\n"), lines("{i};{g};0,{n}\n", "Weights\n"),
    lines("{i}\t3{n}\t{n}\n", "age\tweight\n"),
    lines("3{n},{n},{i}\n", "age,Weight,ID\nNA,5,NA12878\n")])
def test_forms_of_weights(tmp_path, text):
    weights = members(tmp_path, "--weights", text).numbers("weight")
    assert weights == pytest.approx([n / 21 for n in range(1, 7)])


@pytest.mark.parametrize("text", [
    "French Basque \nQuébec\n", "population\nHan\nQuébec\nFrench Basque\n",
    "French Basque, Québec, Han\n", "Québec\t40\nFrench Basque\t25\n",
    "HG01\nHG03\nHG04\nHG06\nNA12878\n", "#FID IID\nHG01 HG01\nHG03 HG03\nHG04 HG04\nHG06 HG06\n",
    "HG01\nHG03\nHG04\nHG06\n" + lines("# {i}\n"),
    "0 HG01\n#0 HG02\n0 HG03\n0 HG04\n0 HG06\n",
    "sample,pop\nHG06,Yoruba\nHG04,Yoruba\nHG03,Yoruba\nHG01,Yoruba\n"])
def test_forms_of_a_reference(tmp_path, text):
    assert members(tmp_path, "--reference", text)["IID"] == ["HG01", "HG03", "HG04", "HG06"]


@pytest.mark.parametrize("option, text, cause", [
    ("--target", "Yoruba 1\nYoruab 2\n", "line 2: no sample is in a group 'Yoruab'. Did you mean"),
    ("--target", "Yoruba 1\nQue\u0301bec 2\n", "accents are encoded in another way"),
    ("--target", "Yoruba 1\nQuébec 2\nYoruba 1\n", "line 3: the group 'Yoruba' is already on line"),
    ("--target", "Yoruba 1\nQuébec -2\n", "line 2: the share of 'Québec' is negative"),
    ("--target", "Yoruba\t800\nQuébec\t1,500\n", "line 2: '1,500' may mean 1500 or 1.5"),
    ("--target", "Yoruba\t0.5\nQuébec\t0,5\n", "line 2: '0,5' has a decimal comma"),
    ("--target", "Yoruba 50%\nQuébec 50\n", "line 2: '50' has no percent sign"),
    ("--target", "Yoruba 99%\nQuébec 1\n", "line 2: '1' has no percent sign"),
    ("--target", "Yoruba\t800\nQuébec\t1.234\n", "line 2: '1.234' may mean 1.234 or 1234"),
    ("--target", "Yoruba\t80\nQuébec\t1.500\n", "line 2: '1.500' may mean 1.5 or 1500"),
    ("--target", "Han Chinese 20\nYoruba 1\nQuébec 2\n", "line 1: no sample is in a group 'Han"),
    ("--target", "Yoruba 1\nFrench Basque 2\n", "Put quotation marks around a name"),
    ("--target", "Yoruba 500,000\nQuébec 1,500,000\n", "line 1: 'Yoruba 500' is one cell"),
    ("--weights", lines("{i} 0,{n}\n"), "line 1: 'HG01 0' is one cell"),
    ("--reference", "Québec\nYoruba Ibadan\n", "line 2: the line may be one name or several"),
    ("--exclude-regions", "1\t1\t9\n#N/A\t5000\t9000\n", "line 2: expected a chromosome"),
    ("--exclude-regions", "1 1 5000 9000\n", "line 1: the region may start in column 1 or"),
    ("--target", "Yoruba,0,5\nQuébec,0,5\n", "one number was split in two"),
    ("--target", "group share\n", "has no line with a group and its share"),
    ("--weights", lines("{i} {n}\n") + "HG01 7\n", "line 7: the sample 'HG01' has '7' here"),
    ("--weights", "HG01 1\nHG02 inf\n", "line 2: 'inf' in column 2 is not a number"),
    ("--weights", lines("{i} {n} 3{n}\n"), "has numbers in columns 2, 3"),
    ("--reference", "HG01 HG02 HG03\n", "3 samples stand side by side"),
    ("--reference", "HG01,HG02\n", "2 samples stand side by side"),
    ("--reference", "Han\n", "Is it for another data set?")])
def test_faulty_tables_of_a_fit(tmp_path, option, text, cause):
    message = refusal(*fit_arguments(tmp_path, option, text), "--out", tmp_path / "out")
    assert "table.txt" in message and cause in message


@pytest.mark.parametrize("text", [
    '"","pop","share"\n"1",2,3\n"2",1,1\n', "pop\tshare\n1\t2\t3\n2\t1\t1\n"])
def test_row_numbers_are_not_taken_for_numbered_groups(tmp_path, text):
    arguments = fit_arguments(tmp_path, "--target", text)
    write_rows(tmp_path / "in.groups.tsv", zip(IDS, "111222"))
    weights = analyse(*arguments, out=tmp_path / "out").table("scores").numbers("weight")
    assert weights == pytest.approx([1 / 12] * 3 + [3 / 12] * 3)


@pytest.mark.parametrize("option, text", [
    ("--exclude-regions", '"chr" "start" "end"\n"1" 1 5000 9000\n'),
    ("--exclude", "Marker list\nM5 M6 M7 M8 M9\n"),
    ("--exclude", '"CHR" "SNP"\n' + "".join(f'"{j}" 1 "M{j}"\n' for j in range(5, 10)))])
def test_headings_that_do_not_fit_the_rows_of_markers(tmp_path, option, text):
    out = analyse(*fit_arguments(tmp_path, option, text), out=tmp_path / "out")
    assert f"5 in {option}" in out.stdout


def removal(folder, text, ids=IDS):
    arguments = fit_arguments(folder, "--remove", text)
    write_rows(folder / "in.fam", [(f, i, 0, 0, 0, -9) for f, i in zip(FAMILIES, ids)])
    write_rows(folder / "in.groups.tsv", zip(ids, GROUPS))
    return arguments


@pytest.mark.parametrize("ids, text, removed", [
    (IDS, "F1 child HG01 HG02 1 -9\nF2 child HG03 HG04 1 -9\nF3 HG05 0 0 1 -9\n", ["HG05"]),
    (IDS, "X1 duplicate of HG01\nX2 duplicate of HG02\nHG05 withdrew\n", ["HG05"]),
    (IDS, "sample,twin\nX1,HG01\nX2,HG02\nHG05,X3\n", ["HG05"]),
    (IDS, "site,date,sample\nA,May,HG05\n", ["HG05"]),
    (IDS, "F8 HG01\nF9 HG02\nF3 HG05\n", ["HG05"]),
    (IDS, "0 HG01\nHG02 HG02\n", ["HG01", "HG02"]),
    ("123456", '"","x"\n"1",5\n"2",6\n', ["5", "6"])])
def test_a_list_names_only_the_samples_that_it_is_about(tmp_path, ids, text, removed):
    left = analyse(*removal(tmp_path, text, ids), out=tmp_path / "out").table("map")["IID"]
    assert [i for i in ids if i not in left] == removed


@pytest.mark.parametrize("text, cause", [
    ("F1 child HG01 HG02 1 -9\n", "first two columns"), ("F9 HG01\n", "the family IDs differ")])
def test_a_list_of_other_people_removes_nobody(tmp_path, text, cause):
    assert cause in refusal(*removal(tmp_path, text), "--out", tmp_path / "out")


def test_row_numbers_in_a_list_of_numbers_are_asked_about(tmp_path):
    arguments = removal(tmp_path, '"x"\n"1" 5\n"2" 99\n', "123456")
    assert "in both column 1 and column 2" in refusal(*arguments, "--out", tmp_path / "out")


@pytest.mark.parametrize("option, groups, left", [
    ("--keep", "Yoruba,Québec", "2356"), ("--remove", "French Basque", "2356"),
    ("--remove", "Yoruba,table.txt", "346")])
def test_samples_chosen_by_group(tmp_path, option, groups, left):
    arguments = fit_arguments(tmp_path, option, "HG01\n")[:-1]
    out = analyse(*arguments, groups, out=tmp_path / "out", cwd=tmp_path)
    assert out.table("map")["IID"] == [f"HG0{n}" for n in left]


def test_lists_to_remove_add_up(tmp_path):
    other = write_rows(tmp_path / "a,b.txt", [["HG06"]])
    out = analyse(*removal(tmp_path, "HG01\n"), "--remove", other, out=tmp_path / "out")
    assert out.table("map")["IID"] == IDS[1:5]


@pytest.mark.parametrize("folder, name, differing", [
    ("kg1092", "../labels/igsr_samples.tsv", 0),
    ("kg1092", "../labels/integrated_call_samples_v3.20130502.ALL.panel", 45),
    ("kg1092", "../pgen/all_ploidy.psam", 59),
    ("hgdp-euro", "H938.clst.txt", 0),
    ("euro-ancient-merged", "merged.ind", 0),
    ("celts-adna", "celts.fam", 0),
    ("mallard", "mallard_samples_Kraus2013", 0)])
def test_published_label_files(tmp_path, data, folder, name, differing):
    """Samples differ from labels.tsv only where a later release has dropped them."""
    ids, expected = read_columns(data / folder / "labels.tsv")
    path = data / folder / name
    options = ["--group-column", 1] if folder == "mallard" else []  # regions, and sites in them
    groups, _ = read_groups(tmp_path, path.read_bytes(), *options, name=path.name, ids=ids,
                            families=[0] * len(ids))
    assert [g for g, e in zip(groups, expected) if g != e] == ["NA"] * differing


def test_a_poseidon_janno(tmp_path, data):
    path = data / "labels" / "2014_LazaridisNature.janno"
    janno = Table(path)
    groups, _ = read_groups(tmp_path, path.read_bytes(), name=path.name, ids=janno["Poseidon_ID"],
                            families=[0] * len(janno))
    assert groups == [names.split(";")[0] for names in janno["Group_Name"]]


def test_batches_come_from_their_own_column(tmp_path):
    dosages, groups = drifted_groups(1, [12, 12], 200, fst=0.3)
    bed = write_bed(tmp_path / "a", dosages)
    rows = [(f"S{i + 1}", group, i % 3) for i, group in enumerate(groups)]
    tables = [[("IID", "run"), *(row[::2] for row in rows)], [("IID", "pop", "Batch"), *rows]]
    alone, in_sheet = (analyse("pca", bed, "--batch", write_rows(tmp_path / "b", table), "-k", 2,
                               out=tmp_path / "o").table("variance").numbers("batch_share")
                       for table in tables)
    assert list(alone) == list(in_sheet) and alone[0] < 0.1
    unclear = write_rows(tmp_path / "b", [("IID", "pop", "run"), *rows])
    assert "Head the right one 'batch'" in refusal("pca", bed, "--batch", unclear,
                                                   "--out", tmp_path / "o")
