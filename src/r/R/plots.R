most_in_legend <- 30

groups_of <- function(table) {
  factor(ifelse(is.na(table$group), "no group", table$group))
}

add_legend <- function(names, ...) {
  if (length(names) > 1 && length(names) <= most_in_legend) {
    graphics::legend("topright", legend = names, cex = 0.8, bg = "#ffffffcc", ...)
  }
}

# The caller's graphical parameters replace ours.
draw <- function(how, ours, ...) {
  do.call(how, utils::modifyList(ours, list(...)))
}

plot_points <- function(table, axes, ...) {
  known <- grep("^PC[0-9]+$", names(table), value = TRUE)
  wanted <- if (is.null(axes)) utils::head(known, 2) else paste0("PC", axes)
  if (!all(wanted %in% known)) {
    fail("axes: the result has only ", toString(known))
  }
  table$sample <- seq_len(nrow(table))
  wanted <- c(wanted, "sample")
  groups <- groups_of(table)
  colours <- grDevices::hcl.colors(nlevels(groups), "Dark 3")
  shapes <- rep_len(c(16, 17, 15, 18), nlevels(groups))
  draw(graphics::plot.default, list(
    x = table[[wanted[1]]], y = table[[wanted[2]]], xlab = wanted[1], ylab = wanted[2],
    col = colours[groups], pch = shapes[groups]
  ), ...)
  add_legend(levels(groups), col = colours, pch = shapes)
}

plot_shares <- function(table, shares, label, ...) {
  groups <- groups_of(table)
  sorted <- groups[order(groups)]
  colours <- grDevices::hcl.colors(ncol(shares), "Dark 3")
  draw(graphics::barplot, list(
    height = t(shares[order(groups), ]), col = colours, border = NA, space = 0, ylab = label,
    axisnames = FALSE
  ), ...)
  graphics::axis(1, at = match(levels(groups), sorted) - 1, labels = levels(groups), las = 2)
  add_legend(names(shares), fill = colours)
}

plot.evenpca <- function(x, axes = NULL, ...) {
  name <- intersect(c("assigned", "ancestry", "joint", "rescaled", "map"), names(x))[1]
  table <- x[[name]]
  if (name == "assigned") {
    plot_shares(table, table[-(1:5)], "probability", ...)
  } else if (name == "ancestry") {
    plot_shares(table, table[4:(ncol(table) - 2)], "share", ...)
  } else {
    plot_points(table, axes, ...)
  }
  invisible(x)
}
