most_in_legend <- 30

groups_of <- function(table) {
  factor(ifelse(is.na(table$group), "no group", table$group))
}

has_legend <- function(names) {
  length(names) > 1 && length(names) <= most_in_legend
}

# Widens the limits of x, so that the legend hides no sample.
with_room <- function(limits, names) {
  inches <- max(graphics::strwidth(paste("MMMM", names), "inches", cex = 0.8))
  share <- if (has_legend(names)) min(0.5, inches / graphics::par("pin")[1]) else 0
  c(limits[1], limits[1] + diff(limits) / (1 - share))
}

add_legend <- function(names, ...) {
  if (has_legend(names)) {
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
    col = colours[groups], pch = shapes[groups],
    xlim = with_room(range(table[[wanted[1]]], na.rm = TRUE), levels(groups))
  ), ...)
  add_legend(levels(groups), col = colours, pch = shapes)
}

plot_shares <- function(table, shares, label, ...) {
  groups <- groups_of(table)
  sorted <- groups[order(groups)]
  colours <- grDevices::hcl.colors(ncol(shares), "Dark 3")
  draw(graphics::barplot, list(
    height = t(shares[order(groups), ]), col = colours, border = NA, space = 0, ylab = label,
    axisnames = FALSE, xlim = with_room(c(0, nrow(shares)), names(shares))
  ), ...)
  graphics::axis(1, at = match(levels(groups), sorted) - 1, labels = levels(groups), las = 2,
                 cex.axis = 0.7)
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
