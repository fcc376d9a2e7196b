# Hands R's values to a run.

fail <- function(..., class = "evenpca_wrong_call") {
  stop(errorCondition(paste0(...), class = c(class, "evenpca_error")))
}

as_text <- function(values) {
  if (is.list(values) && all(lengths(values) == 1)) {
    values <- unlist(values)
  }
  if (!is.atomic(values)) {
    fail("expected names or numbers, not a ", class(values)[1])
  }
  text <- if (is.double(values)) sprintf("%.15g", values) else as.character(values)
  text[is.na(values)] <- NA_character_
  text
}

add_frame <- function(run, name, frame) {
  if (is.character(attr(frame, "row.names")) && !"IID" %in% names(frame)) {
    frame <- cbind(IID = rownames(frame), frame)
  }
  stream <- rawConnection(raw(), "w")
  # An ID of 100000 would be written as 1e+05.
  before <- options(scipen = 20)
  on.exit({
    options(before)
    close(stream)
  })
  utils::write.table(frame, stream, sep = "\t", row.names = FALSE, qmethod = "double")
  .Call(c_add_file, run, name, rawConnectionValue(stream))
}

add_outputs <- function(run, outputs) {
  for (name in names(outputs)) {
    .Call(c_add_file, run, paste0("<fit>.", name), outputs[[name]])
  }
}

add_paths <- function(run, paths) {
  if (anyNA(paths)) {
    fail("a path is NA")
  }
  for (path in paths) {
    .Call(c_add_input, run, path.expand(path))
  }
}

# A list or a factor holds names, even if it has only one.
is_single <- function(value) {
  length(value) == 1 && !is.list(value) && !is.factor(value) && !is.na(value)
}

set_option <- function(run, name, value, samples_are_named) {
  option <- chartr(".", "_", name)
  if (is.data.frame(value)) {
    value <- add_frame(run, paste0("<", name, ">"), value)
  }
  keys <- if (samples_are_named || name == "target") names(value)
  if (isTRUE(value) || isFALSE(value)) {
    .Call(c_set, run, option, if (value) "on" else "off")
  } else if (is_single(value) && is.null(keys)) {
    .Call(c_set, run, option, path.expand(as_text(value)))
  } else {
    .Call(c_set_list, run, option, keys, as_text(value))
  }
}

set_names <- function(run, column, given) {
  if (!is.null(given) && !is.list(given)) {
    given <- stats::setNames(list(given), column)
  }
  for (heading in names(given)) {
    if (!is.null(given[[heading]])) {
      .Call(c_set_names, run, heading, as_text(given[[heading]]))
    }
  }
}

# A genlight counts the second allele of "a/g", up to each sample's ploidy.
from_genlight <- function(x, options) {
  if (!requireNamespace("adegenet", quietly = TRUE)) {
    fail("a genlight needs the package adegenet")
  }
  calls <- adegenet::as.matrix.genlight(x)
  ploidy <- adegenet::ploidy(x)
  if (any(ploidy != 2)) {
    calls <- calls * 2 / ploidy
  }
  markers <- list(ID = colnames(calls), CHROM = adegenet::chr(x), POS = adegenet::position(x))
  alleles <- toupper(adegenet::alleles(x))
  if (length(alleles) > 0) {
    markers <- c(markers, list(A1 = sub(".*/", "", alleles), A2 = sub("/.*", "", alleles)))
  }
  own <- list(groups = unname(adegenet::pop(x)), marker_names = markers)
  list(calls = calls, options = c(options, own[setdiff(names(own), names(options))]))
}

# Returns the options that are left, and whether the samples have names.
set_genotypes <- function(run, x, options) {
  if (is.character(x) && is.null(dim(x))) {
    add_paths(run, x)
    return(list(options = options, named = TRUE))
  }
  if (inherits(x, "genlight")) {
    converted <- from_genlight(x, options)
    return(set_genotypes(run, converted$calls, converted$options))
  }
  x <- if (is.data.frame(x)) as.matrix(x) else x
  if (!is.matrix(x) || !typeof(x) %in% c("integer", "double", "logical", "raw")) {
    fail("the genotypes must be a path, a genlight, or a numeric matrix of samples by markers")
  }
  .Call(c_set_genotypes, run, x)
  names <- list(sample_names = rownames(x), marker_names = colnames(x))
  given <- names(options) %in% names(names)
  names[names(options)[given]] <- options[given]
  set_names(run, "IID", names$sample_names)
  set_names(run, "ID", names$marker_names)
  list(options = options[!given], named = !is.null(names$sample_names))
}
