\name{pca}
\alias{pca}
\alias{sensitivity}
\alias{evenpca}
\title{Principal Components for a Chosen Mixture of Groups}
\description{
\code{pca} fits the axes. \code{sensitivity} says how much each axis owes to who was sampled. Both
clean raw genotypes first, unless \code{clean = "none"} is given.
}
\usage{
pca(x, ..., loadings = TRUE)
sensitivity(x, ..., loadings = TRUE)
}
\arguments{
\item{x}{Paths of genotype files, a \code{genlight} of the package \pkg{adegenet}, or a matrix of
samples by markers. A matrix holds 0 to 2 copies of an allele, and \code{NA} for a missing call.}
\item{\dots}{The options of the command of the same name, with \code{_} in place of \code{-}.}
\item{loadings}{Whether the result has the markers' loadings.}
}
\details{
The commonest options are \code{groups}, a label for each sample; \code{target}, which is
\code{"sampled"}, \code{"equal"}, or shares named by group; \code{k}, the number of axes; and
\code{out}, a prefix under which the command's files are written too.

Where the command takes a file, an option also takes a vector or a data frame. A vector with names is
matched to the samples by those; one without follows the samples' order. One string alone is taken for
a file or a group, so give a single ID as a list.

A matrix's row and column names are the IDs of its samples and markers. In their place,
\code{sample_names} takes a data frame with the columns FID and IID, and \code{marker_names} one with
any of ID, CHROM, POS, A1 (the counted allele) and A2. A \code{genlight} brings all these itself, and
its populations are the groups.

A run that fails signals a condition of class \code{evenpca_error}.
}
\value{
A list of class \code{evenpca}, with a data frame for each table that the command writes. From
\code{pca} these include \code{variance}, \code{map}, \code{scores} and \code{loadings}, and there is
a \code{model}. From \code{sensitivity} they include \code{stability}, \code{sampled_map} and
\code{target_map}. \code{record} holds the settings, counts and notes of the run.
}
\seealso{\code{\link{project}}, \code{\link{ancestry}}, \code{\link{plot.evenpca}}}
\examples{
set.seed(1)
frequencies <- matrix(runif(3 * 400, 0.1, 0.9), 3)
genotypes <- matrix(rbinom(60 * 400, 2, frequencies[rep(1:3, c(30, 20, 10)), ]), 60)
groups <- rep(c("A", "B", "C"), c(30, 20, 10))
fit <- pca(genotypes, groups = groups, target = "equal", k = 4)
fit$variance
sensitivity(genotypes, groups = groups, k = 2, replicates = 20)$stability
}
