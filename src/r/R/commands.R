statuses <- c(ok = 0, wrong_call = 2, cancelled = 130)

# The library has heard Ctrl-C and cleaned up. This passes it on as R itself would.
interrupt <- function() {
  signalCondition(structure(list(), class = c("interrupt", "condition")))
  invokeRestart("abort")
}

check_status <- function(outcome) {
  if (outcome$status == statuses[["cancelled"]]) {
    interrupt()
  }
  if (outcome$status != statuses[["ok"]]) {
    wrong_call <- outcome$status == statuses[["wrong_call"]]
    fail(outcome$error, class = if (wrong_call) "evenpca_wrong_call")
  }
  outcome
}

finish <- function(run, options, samples_are_named = TRUE) {
  if (length(options) > sum(nzchar(names(options)))) {
    fail("give each option by its name, as in k = 4")
  }
  for (at in which(!vapply(options, is.null, NA))) {
    set_option(run, names(options)[at], options[[at]], samples_are_named)
  }
  outcome <- check_status(.Call(c_execute, run, interactive()))
  if (is.null(options[["out"]])) new_result(outcome) else read(options[["out"]])
}

on_genotypes <- function(command, x, options) {
  run <- .Call(c_run_new, command)
  on.exit(.Call(c_run_free, run))
  if (inherits(options[["model"]], c("evenpca", "evenpca_model"))) {
    add_outputs(run, model_of(options[["model"]]))
    options[["model"]] <- "<fit>.model"
  }
  given <- set_genotypes(run, x, options)
  finish(run, given$options, given$named)
}

on_coordinates <- function(command, x, options) {
  run <- .Call(c_run_new, command)
  on.exit(.Call(c_run_free, run))
  if (inherits(x, "evenpca")) {
    have <- names(x$outputs)
    map <- intersect(c("joint.tsv", "map.tsv", "target.map.tsv"), have)[1]
    if (is.na(map)) {
      fail(command, " needs the result of pca, sensitivity or project")
    }
    add_outputs(run, x$outputs[have == map | endsWith(have, "variance.tsv")])
    x <- paste0("<fit>.", map)
  } else if (is.data.frame(x)) {
    x <- add_frame(run, "<table>", x)
  } else if (!is.character(x)) {
    fail(command, " takes a result, a data frame or a path")
  }
  add_paths(run, x)
  finish(run, options)
}

pca <- function(x, ..., loadings = TRUE) {
  on_genotypes("pca", x, list(..., loadings = loadings))
}

sensitivity <- function(x, ..., loadings = TRUE) {
  on_genotypes("sensitivity", x, list(..., loadings = loadings))
}

project <- function(x, model, ...) {
  on_genotypes("project", x, list(..., model = model))
}

# Attaching the package hides base::assign, whose calls are the ones that give a value.
assign <- function(x, value, ...) {
  if (missing(value)) {
    return(on_coordinates("assign", x, list(...)))
  }
  call <- sys.call()
  call[[1]] <- quote(base::assign)
  invisible(eval.parent(call))
}

rescale <- function(x, ...) {
  on_coordinates("rescale", x, list(...))
}

ancestry <- function(x, ...) {
  on_coordinates("ancestry", x, list(...))
}

read <- function(prefix) {
  new_result(check_status(.Call(c_read_result, path.expand(prefix))))
}
