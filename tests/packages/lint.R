# Lints the files that are named. Whether every name is defined is left to R CMD check.
linters <- lintr::linters_with_defaults(lintr::line_length_linter(100), object_usage_linter = NULL)
found <- lapply(commandArgs(trailingOnly = TRUE), lintr::lint, linters = linters)
invisible(lapply(found, print))
quit(status = as.integer(sum(lengths(found)) > 0))
