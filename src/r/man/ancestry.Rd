\name{ancestry}
\alias{ancestry}
\alias{assign}
\alias{rescale}
\title{Analyses of a Map}
\description{
\code{ancestry} estimates each sample's shares of ancestry. \code{assign} labels each sample with a
source group and a probability. \code{rescale} rescales the map by entropy.
}
\usage{
ancestry(x, ...)
assign(x, value, ...)
rescale(x, ...)
}
\arguments{
\item{x}{A result of \code{\link{pca}}, \code{sensitivity} or \code{\link{project}}, a data frame of
coordinates, or the path of such a table.}
\item{value}{Leave it out. A call that gives it is passed to \code{base::assign}, so that scripts
which use that function still work once this package is attached.}
\item{\dots}{The options of the command of the same name, such as \code{sources} and \code{axes}.}
}
\value{A result with the data frame \code{ancestry}, \code{assigned} or \code{rescaled}, among others.}
\examples{
set.seed(1)
frequencies <- matrix(runif(3 * 400, 0.1, 0.9), 3)
genotypes <- matrix(rbinom(60 * 400, 2, frequencies[rep(1:3, c(30, 20, 10)), ]), 60)
groups <- rep(c("A", "B", "C"), c(30, 20, 10))
fit <- pca(genotypes, groups = groups, k = 4)
head(ancestry(fit, sources = c("A", "B", "C"))$ancestry)
head(assign(fit)$assigned)
rescale(fit, edge = 0.95)$centres
}
