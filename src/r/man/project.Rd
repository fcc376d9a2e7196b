\name{project}
\alias{project}
\alias{predict.evenpca}
\alias{predict.evenpca_model}
\alias{save_model}
\alias{read_model}
\title{Place Further Samples on a Map}
\description{
\code{project} and \code{predict} place samples on the map of an earlier fit, whose markers they
match by position or by ID. \code{save_model} and \code{read_model} exchange models with the command.
}
\usage{
project(x, model, ...)
\method{predict}{evenpca}(object, newdata, ...)
\method{predict}{evenpca_model}(object, newdata, ...)
save_model(x, path)
read_model(path)
}
\arguments{
\item{x}{For \code{project}, genotypes as for \code{\link{pca}}. For \code{save_model}, a result of
\code{pca} or its model.}
\item{model, object}{A result of \code{pca} or its model. \code{model} may also be a path.}
\item{newdata}{Genotypes, as for \code{pca}. Without them, the fit's own map is returned.}
\item{path}{A \file{.model} file.}
\item{\dots}{The options of the command \command{project}.}
}
\value{
\code{project} gives a result whose \code{map} has the new samples, and whose \code{joint} has the
fit's members too. \code{predict} gives only that \code{map}, and \code{read_model} a model.
}
\examples{
set.seed(1)
frequencies <- matrix(runif(3 * 400, 0.1, 0.9), 3)
genotypes <- matrix(rbinom(60 * 400, 2, frequencies[rep(1:3, c(30, 20, 10)), ]), 60)
groups <- rep(c("A", "B", "C"), c(30, 20, 10))
fit <- pca(genotypes[-(1:3), ], groups = groups[-(1:3)], k = 2)
predict(fit, genotypes[1:3, ])
path <- save_model(fit, tempfile(fileext = ".model"))
project(genotypes[1:3, ], read_model(path))
}
