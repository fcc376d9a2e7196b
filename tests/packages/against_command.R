# check_r.py runs this beside a cohort and the command's outputs for it.
library(evenpca)

expect_tables <- function(result, prefix, tolerance = 1e-5, columns = ".") {
  files <- Sys.glob(paste0(prefix, ".*.tsv"))
  stopifnot(length(files) > 0)
  for (file in files) {
    got <- result[[chartr(".", "_", substr(file, nchar(prefix) + 2, nchar(file) - 4))]]
    wanted <- read.delim(file, check.names = FALSE, colClasses = unname(sapply(got, class)))
    stopifnot(identical(names(got), names(wanted)))
    chosen <- grep(columns, names(got), perl = TRUE)
    stopifnot(all.equal(got[chosen], wanted[chosen], tolerance = tolerance, scale = 1))
  }
}

expect_refusal <- function(call, words) {
  said <- tryCatch(call, evenpca_error = conditionMessage)
  stopifnot(is.character(said), grepl(words, said), !grepl("--", said))
}

for (case in c("admixed50", "two-groups", "three-groups")) {
  fit <- pca(case, groups = paste0(case, ".groups.tsv"), target = "equal", min_group = 1, k = 2,
             clean = "none")
  expect_tables(fit, paste0("case-", case), 1e-7)
}

fam <- read.table("cohort.fam")
bim <- read.table("cohort.bim")
labels <- read.delim("labels.tsv")
bits <- matrix(as.integer(rawToBits(readBin("cohort.bed", "raw", 1e7)[-(1:3)])), 2)
calls <- matrix(c(2L, NA, 1L, 0L)[1 + bits[1, ] + 2 * bits[2, ]], ncol = nrow(bim))
calls <- calls[seq_len(nrow(fam)), ]
samples <- data.frame(FID = fam$V1, IID = fam$V2)
markers <- data.frame(CHROM = bim$V1, ID = bim$V2, POS = bim$V4, A1 = bim$V5, A2 = bim$V6)
named <- function(command, x, ...) command(x, sample_names = samples, marker_names = markers, ...)

expect_tables(named(pca, calls, groups = factor(labels$group), target = "equal", k = 4), "run")
expect_tables(named(pca, calls + 0, groups = labels, target = "equal", k = 4), "run")
expect_tables(pca("cohort", groups = rev(setNames(labels$group, labels$IID)), k = 4,
                  target = table(labels$group) * 0 + 1), "run")
light <- methods::new(
  methods::getClass("genlight", where = asNamespace("adegenet")), calls, ind.names = fam$V2,
  loc.names = bim$V2, chromosome = bim$V1, position = bim$V4, pop = labels$group, ploidy = 2,
  loc.all = paste0(bim$V6, "/", bim$V5), parallel = FALSE
)
expect_tables(pca(light, target = "equal", k = 4), "run", columns = "^(?!FID)")

ids <- seq_len(nrow(calls)) * 1e5
numbered <- pca(calls, sample_names = ids, groups = data.frame(IID = ids, group = labels$group),
                remove = list(ids[1]), clean = "none", k = 1)
stopifnot(identical(numbered$scores$group, labels$group[-1]))

saveRDS(read("run"), "run.rds")
fit <- readRDS("run.rds")
expect_tables(fit, "run", 1e-14)
results <- list(
  sensitivity = named(sensitivity, calls, groups = labels$group, clean = "none", k = 2,
                      replicates = 5),
  project = named(project, calls, model = fit, groups = labels$group),
  assign = assign(fit),
  rescale = rescale(fit$map, axes = 2:1, edge = 0.9),
  ancestry = ancestry(fit, sources = c("Pop1", "Pop2"))
)
pdf(NULL)
for (command in names(results)) {
  expect_tables(results[[command]], command)
  plot(read(command))
  stopifnot(length(capture.output(print(results[[command]]), summary(results[[command]]))) > 3)
}
stopifnot(all.equal(predict(fit, light)$PC1, results$project$map$PC1))
stopifnot(identical(predict(fit, light[1, ])$group, labels$group[1]))
stopifnot(local({
  assign("kept", 3)
  kept == 3
}), !exists("kept"))

expect_refusal(pca(calls[1, ]), "matrix of samples by markers")
expect_refusal(pca(array(0, c(2, 2, 2))), "matrix of samples by markers")
expect_refusal(pca(matrix("0", 3, 3)), "numeric matrix")
expect_refusal(pca(calls[0, ]), "no samples")
expect_refusal(pca(calls + 1L), "outside 0 to 2")
expect_refusal(pca(calls - 0.5), "outside 0 to 2")
expect_refusal(pca(calls, groups = labels$group[-1]), "groups has 155 values")
expect_refusal(pca(calls, min_group = 0), "^min_group: \"0\" is not")
expect_refusal(pca(calls, 4), "by its name")
expect_refusal(pca(NA_character_), "NA")
expect_refusal(predict(results$assign, calls), "has a model")
