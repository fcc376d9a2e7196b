# Results and models hold no pointers, so saveRDS keeps them whole.

as_frame <- function(bytes, name) {
  columns <- .Call(c_columns, bytes)
  if (is.null(columns)) {
    fail(name, " is cut short, or is not a table that evenpca wrote", class = NULL)
  }
  list2DF(columns)
}

# A projection reads the fit's other outputs too, to show and recognise its members.
new_model <- function(outputs) {
  kept <- setdiff(names(outputs), c("html", "loadings.tsv"))
  structure(outputs[kept], class = "evenpca_model")
}

new_result <- function(outcome) {
  outputs <- outcome$outputs
  files <- grep("[.]tsv$", names(outputs), value = TRUE)
  result <- Map(as_frame, outputs[files], files)
  names(result) <- chartr(".", "_", sub("[.]tsv$", "", files))
  views <- result[startsWith(names(result), "target_")]
  result[sub("^target_", "", names(views))] <- views
  if (!is.null(outputs[["model"]])) {
    result$model <- new_model(outputs)
  }
  record <- jsonlite::parse_json(rawToChar(outputs[["run.json"]]), simplifyVector = TRUE)
  parts <- list(record = record, summary = outcome$summary, outputs = outputs)
  structure(c(result, parts), class = "evenpca")
}

model_of <- function(x) {
  model <- if (inherits(x, "evenpca")) x[["model"]] else x
  if (!inherits(model, "evenpca_model")) {
    fail("only the result of pca has a model")
  }
  model
}

save_model <- function(x, path) {
  writeBin(model_of(x)[["model"]], path)
  invisible(path)
}

read_model <- function(path) {
  new_model(list(model = readBin(path, "raw", file.size(path))))
}

report <- function(x, path) {
  writeBin(x$outputs[["html"]], path)
  invisible(path)
}

print.evenpca <- function(x, ...) {
  cat(x$summary)
  cat("\nTables:", toString(names(Filter(is.data.frame, x))), "\n")
  invisible(x)
}

print.evenpca_model <- function(x, ...) {
  cat("An evenpca model of", format(length(x[["model"]]), big.mark = ","), "bytes\n")
  invisible(x)
}

summary.evenpca <- function(object, ...) {
  brief <- c("variance", "stability", "confusion", "centres", "ancestry_groups")
  tables <- unclass(object)[intersect(brief, names(object))]
  structure(c(tables, list(notes = unlist(object$record$notes))), class = "summary.evenpca")
}

print.summary.evenpca <- function(x, ...) {
  for (name in setdiff(names(x), "notes")) {
    cat(name, ":\n", sep = "")
    print(x[[name]], row.names = FALSE, ...)
  }
  writeLines(strwrap(sprintf("Note: %s", x$notes), exdent = 2))
  invisible(x)
}

predict.evenpca_model <- function(object, newdata, ...) {
  if (missing(newdata)) {
    fail("predict needs newdata, the genotypes of the samples to place")
  }
  project(newdata, object, ...)$map
}

predict.evenpca <- function(object, newdata, ...) {
  if (missing(newdata)) object[["map"]] else predict(model_of(object), newdata, ...)
}
