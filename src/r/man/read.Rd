\name{read}
\alias{read}
\alias{report}
\alias{plot.evenpca}
\alias{print.evenpca}
\alias{summary.evenpca}
\title{Read and Show Results}
\description{
\code{read} loads the files that a command wrote, here or on a cluster. \code{report} writes the
interactive report as one HTML file. \code{plot} draws two axes of the map by group, or else each
sample's shares. \code{print} shows the command's summary, and \code{summary} the short tables.
}
\usage{
read(prefix)
report(x, path)
\method{plot}{evenpca}(x, axes = NULL, ...)
\method{print}{evenpca}(x, ...)
\method{summary}{evenpca}(object, ...)
}
\arguments{
\item{prefix}{What the command was given as \option{--out}.}
\item{x, object}{A result.}
\item{path}{The file to write.}
\item{axes}{The numbers of two axes. The default is the first two.}
\item{\dots}{Graphical parameters, for \code{plot}.}
}
\value{\code{read} gives a result, as \code{\link{pca}} and the other functions do.}
\examples{
set.seed(1)
frequencies <- matrix(runif(3 * 400, 0.1, 0.9), 3)
genotypes <- matrix(rbinom(60 * 400, 2, frequencies[rep(1:3, c(30, 20, 10)), ]), 60)
groups <- rep(c("A", "B", "C"), c(30, 20, 10))
prefix <- tempfile()
pca(genotypes, groups = groups, k = 4, out = prefix)
fit <- read(prefix)
summary(fit)
plot(fit, axes = c(1, 2))
report(fit, tempfile(fileext = ".html"))
}
