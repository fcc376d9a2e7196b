#include "api/options.h"

#include "base/sizes.h"

#define HEADING(title)                                                                             \
    { .name = (title), .kind = EP_OPTION_HEADING }
#define IS(type, field) .kind = EP_OPTION_##type, .offset = offsetof(ep_options, field)

enum {
    ALL = EP_ALL_COMMANDS,
    FIT = EP_PCA | EP_SENSITIVITY | EP_PLAN,
    GENOTYPES = FIT | EP_PROJECT,
    COORDINATES = EP_RESCALE | EP_ANCESTRY,
    GROUPED = FIT | EP_PROJECT | COORDINATES | EP_ASSIGN
};

// clang-format off
const ep_option ep_option_table[] = {
    HEADING("Files"),
    {"out", ALL, IS(TEXT, out), "PREFIX", .help = "the start of every output's name",
     .letter = 'o'},
    {"config", ALL, IS(INPUT, config), "FILE", .help = "options from an INI file; flags win"},

    HEADING("Groups and mixture"),
    {"groups", GROUPED, IS(INPUT, groups), "FILE", .help = "a table of sample IDs and groups"},
    {"group-column", GROUPED, IS(TEXT, group_column), "NAME", .help =
     "the column that holds the groups, by name or number; without --groups, a column of the "
     "input's own sample file, such as FID"},
    {"target", EP_PCA | EP_PLAN, IS(INPUT, target), "sampled|equal|FILE", .help =
     "the mixture of groups that the axes describe; a file gives a share or a head count per "
     "group", .initial = "sampled"},
    {"target", EP_SENSITIVITY, IS(INPUT, target), "equal|FILE", .help =
     "the mixture to compare with the sampled one; a file gives a share or a head count per "
     "group", .initial = "equal"},
    {"target", EP_ASSIGN, IS(INPUT, target), "equal|FILE", .help =
     "how common each source is taken to be; a file gives a share or a head count per group",
     .initial = "equal"},
    {"weights", FIT, IS(INPUT, weights), "FILE", .help =
     "a weight per sample, such as survey weights, in place of a target"},
    {"reference", FIT, IS(INPUT, reference), "GROUP,GROUP|FILE", .help =
     "the groups or samples that may build the axes; everyone else is placed on them"},
    {"min-group", FIT, IS(INTEGER, min_group), "N", .help =
     "under a group target, smaller groups do not build the axes",
     .initial = "5", .least = 1, .most = 1e9},

    HEADING("Axes"),
    {"components", FIT, IS(INTEGER, axis_count), "N", .help = "how many axes to compute",
     .initial = "10", .least = 1, .most = 1000, .letter = 'k'},
    {"scale", FIT, IS(CHOICE, scale), "binomial|sd|none", .help =
     "each marker's divisor: sqrt(2p(1-p)), its standard deviation, or 1", .initial = "binomial"},
    {"noise", FIT, IS(CHOICE, noise), "even|keep", .help =
     "even: weights change the mixture but not each member's own noise; keep: the plain "
     "weighted covariance", .initial = "even"},
    {"solver", FIT, IS(CHOICE, solver), "auto|exact|iterative", .help =
     "exact forms the covariance and diagonalises it; iterative works on the packed calls",
     .initial = "auto"},
    {"tolerance", FIT, IS(REAL, tolerance), "X", .help =
     "the largest relative residual of a kept axis",
     .initial = "1e-4", .least = 1e-12, .most = 0.1},
    {"loadings", FIT, IS(FLAG, loadings), .help = "also write PREFIX.loadings.tsv"},
    {"scan", EP_PCA | EP_PLAN, IS(FLAG, scan), .help =
     "also write PREFIX.markers.tsv: how unusually each marker follows the axes above noise"},
    {"pairwise-fst", EP_PCA | EP_PLAN, IS(FLAG, pairwise_fst), .help =
     "also write PREFIX.fst.tsv: Hudson's Fst between each two groups, with standard errors"},
    {"evec", EP_PCA | EP_PLAN | EP_PROJECT, IS(FLAG, evec), .help =
     "also write the map as PREFIX.evec, in smartpca's layout"},
    {"model-axes", EP_PCA | EP_PLAN, IS(CHOICE, model_axes), "shareable|all", .help =
     "shareable: PREFIX.model leaves out axes that would reveal a member's calls; all: it keeps "
     "them, for private use", .initial = "shareable"},
    {"model", EP_PROJECT | EP_PLAN, IS(INPUT, model), "FILE", .help = "the PREFIX.model of a pca run"},
    {"axes", COORDINATES, IS(TEXT, axes), "1,2", .help = "the axes to use", .initial = "1,2"},
    {"axes", EP_ASSIGN, IS(TEXT, axes), "1-6", .help =
     "the axes to use (default: the axes above noise)"},
    {"edge", EP_RESCALE, IS(REAL, edge), "RHO", .help =
     "first scale the chosen axes by one factor, so that the farthest coordinate is RHO",
     .least = 0, .most = 1},
    {"sources", EP_ANCESTRY, IS(TEXT, sources), "GROUP,GROUP", .help =
     "the groups whose centres are mixed; without it, shares come from the two ends of PC1"},
    {"sources", EP_ASSIGN, IS(TEXT, sources), "GROUP,GROUP", .help =
     "the groups to choose among (default: every group that has members)"},

    HEADING("Replicates"),
    {"replicates", EP_SENSITIVITY | EP_PLAN, IS(INTEGER, replicates), "N", .help =
     "balanced draws to analyse", .initial = "100", .least = 1, .most = 1e6},
    {"per-group", EP_SENSITIVITY | EP_PLAN, IS(INTEGER, per_group), "N", .help =
     "people drawn from each group (default: as many as the smallest group allows)",
     .least = 1, .most = 1e9},
    {"teams", EP_SENSITIVITY | EP_PLAN, IS(INTEGER, teams), "N", .help =
     "sets of ranks that work on replicates side by side (default: chosen from the sizes)",
     .least = 1, .most = 1e6},
    {"seed", EP_SENSITIVITY | EP_PLAN, IS(INTEGER, seed), "N", .help =
     "the same seed gives the same draws", .initial = "1", .least = 0, .most = 9e15},

    HEADING("Selecting samples and markers"),
    {"keep", FIT | EP_PROJECT, IS(INPUT, keep), "FILE|GROUP,GROUP", .help =
     "use only the listed samples, or these groups"},
    {"remove", FIT | EP_PROJECT, IS(INPUT, remove), "FILE|GROUP,GROUP", .help =
     "leave out the listed samples, or these groups; may be given more than once"},
    {"mind", FIT, IS(REAL, mind), "X", .help =
     "leave out samples that miss more than this share of their calls",
     .implied = "0.1", .least = 0, .most = 1},
    {"extract", FIT, IS(INPUT, extract), "FILE", .help = "use only the listed markers"},
    {"exclude", FIT, IS(INPUT, exclude), "FILE", .help = "leave out the listed markers"},
    {"exclude-regions", FIT, IS(INPUT, exclude_regions), "FILE", .help =
     "leave out the markers in these regions: chromosome, first and last position"},
    {"chr", FIT, IS(TEXT, chromosomes), "1-4,7,X|all", .help =
     "use these chromosomes, of any kind (default: the autosomes)"},
    {"geno", FIT, IS(REAL, geno), "X", .help =
     "leave out markers that miss more than this share of their calls",
     .implied = "0.1", .least = 0, .most = 1},

    HEADING("Cleaning"),
    {"clean", FIT, IS(CHOICE, clean), "auto|none", .help =
     "auto treats rare alleles, relatives, LD, local axes and missing calls; none is the plain "
     "PCA, and takes only the steps that are named", .initial = "auto"},
    {"maf", FIT, IS(REAL, maf), "X", .help =
     "leave out markers whose minor allele is rarer than this (auto: 0.01)",
     .implied = "0.01", .least = 0, .most = 0.5},
    {"mac", FIT, IS(REAL, mac), "N", .help =
     "leave out markers with fewer copies of the minor allele (auto: 3)", .least = 0, .most = 1e9},
    {"kinship", FIT, IS(REAL, kinship), "X|off", .help =
     "place few samples so that no two members have a higher kinship (auto: 0.0442, the "
     "third degree)", .implied = "0.0442", .least = 0.001, .most = 0.5, .may_be_off = true},
    {"local-axes", FIT, IS(CHOICE, local_axes), "drop|keep", .help =
     "drop: leave out a region, or a few markers, that carry an axis, and fit again (auto: drop)"},
    {"missing", FIT, IS(CHOICE, missing_rule), "pairwise|mean", .help =
     "compare each pair of samples where both are called, or take a missing call as the marker's "
     "mean (auto: pairwise)"},
    {"hwe", FIT, IS(REAL, hwe), "P", .help =
     "leave out markers that fit Hardy-Weinberg proportions, beyond structure, with a lower "
     "p-value", .implied = "1e-6", .least = 0, .most = 1},
    {"outliers", FIT, IS(REAL, outliers), "SIGMA", .help =
     "place samples that lie more standard deviations out on one of ten axes, and fit again",
     .implied = "6", .least = 1, .most = 1e6},
    {"batch", FIT, IS(INPUT, batch), "FILE", .help =
     "a table of sample IDs and batches; the run reports how much of each axis follows them"},
    {"prune", FIT, IS(REAL, prune), "R2|off", .help =
     "thin out markers whose r-squared with an earlier one in a window is above this (auto: 0.2, "
     "beyond structure and chance)", .implied = "0.2", .least = 0, .most = 1, .may_be_off = true},
    {"prune-window", FIT, IS(TEXT, prune_window), "N|Nkb", .help =
     "that window, in markers or kilobases", .initial = "200"},

    HEADING("Reading genotypes"),
    {"keep-filtered", GENOTYPES, IS(FLAG, keep_filtered), .help =
     "use the sites of a VCF or .pvar that failed a FILTER"},
    {"species", GENOTYPES, IS(CHOICE, species), "auto|human|other", .help =
     "in human data, chromosomes 23 to 26 are X, Y, XY and MT", .initial = "auto"},
    {"calls", GENOTYPES, IS(CHOICE, calls), "auto|GT|DS|PL", .help =
     "the field of a VCF to read: hard calls, dosages or likelihoods; auto takes the first of "
     "these that the file has", .initial = "auto"},
    {"coding", GENOTYPES, IS(TEXT, coding), "LOW..HIGH|dart|structure[:N]", .help =
     "what the numbers of a text file mean, where it leaves that in doubt: a range such as 0..2, "
     "or 0..1 for haploids; DArT's scores; or STRUCTURE's alleles, after N other columns"},
    {"matrix-rows", GENOTYPES, IS(CHOICE, matrix_rows), "auto|samples|markers", .help =
     "what the lines of a text matrix are", .initial = "auto"},
    {"sample-names", GENOTYPES, IS(INPUT, sample_names), "FILE", .help =
     "names for the samples of a text matrix that has none"},
    {"marker-names", GENOTYPES, IS(INPUT, marker_names), "FILE", .help =
     "names for the markers of a text matrix that has none"},

    HEADING("The simulated cohort"),
    {"samples", EP_SIMULATE, IS(INTEGER, samples), "N", .help = "people in the groups",
     .initial = "1000", .least = 1, .most = 1e9},
    {"markers", EP_SIMULATE, IS(INTEGER, markers), "M", .help = "markers",
     .initial = "10000", .least = 1, .most = 2e9},
    {"populations", EP_SIMULATE, IS(INTEGER, populations), "G", .help = "groups",
     .initial = "12", .least = 1, .most = 10000},
    {"size-ratio", EP_SIMULATE, IS(REAL, size_ratio), "X", .help =
     "each group's size over that of the one before", .initial = "0.7", .least = 0.01, .most = 1},
    {"sizes", EP_SIMULATE, IS(TEXT, sizes), "N,N", .help =
     "the size of each group, in place of the three options that set them"},
    {"continents", EP_SIMULATE, IS(INTEGER, continents), "C", .help =
     "inner branches of the drift tree; groups take turns among them, and with 1 all groups "
     "branch from the root", .initial = "3", .least = 1, .most = 10000},
    {"continent-fst", EP_SIMULATE, IS(TEXT, continent_fst), "X|LOW:HIGH|X,X", .help =
     "drift from the root to each continent: one value, an even spread, or a list",
     .initial = "0.04:0.10"},
    {"fst", EP_SIMULATE, IS(TEXT, fst), "X|LOW:HIGH|X,X", .help =
     "drift from its continent to each group", .initial = "0.003:0.025"},
    {"admixed", EP_SIMULATE, IS(INTEGER, admixed), "N", .help =
     "further people, each a random mix of the first two groups",
     .initial = "0", .least = 0, .most = 1e9},
    {"ld-block", EP_SIMULATE, IS(INTEGER, ld_block), "N", .help =
     "markers in each block of linkage disequilibrium", .initial = "1", .least = 1, .most = 1e6},
    {"relatives", EP_SIMULATE, IS(INTEGER, relatives), "N", .help =
     "further people, each a child of people in the groups",
     .initial = "0", .least = 0, .most = 1e9},
    {"arrays", EP_SIMULATE, IS(INTEGER, arrays), "N", .help =
     "genotyping arrays that the people are spread over, each lacking other markers",
     .initial = "1", .least = 1, .most = 100},
    {"inversion", EP_SIMULATE, IS(INTEGER, inversion), "N", .help =
     "markers in one region that follow an inversion", .initial = "0", .least = 0, .most = 1e9},
    {"missing", EP_SIMULATE, IS(REAL, missing), "X", .help = "the share of missing calls",
     .initial = "0.005", .least = 0, .most = 1},
    {"min-frequency", EP_SIMULATE, IS(REAL, min_frequency), "X", .help =
     "allele frequencies at the root are uniform from X to 1 - X",
     .initial = "0.05", .least = 0, .most = 0.5},
    {"seed", EP_SIMULATE, IS(INTEGER, seed), "N", .help = "the same seed gives the same bytes",
     .initial = "1", .least = 0, .most = 9e15},

    HEADING("The run to plan"),
    {"analysis", EP_PLAN, IS(CHOICE, analysis), "pca|sensitivity|project", .help =
     "its command (default: sensitivity if an option for replicates is given, and else pca)"},
    {"samples", EP_PLAN, IS(INTEGER, samples), "N", .help = "its samples, in place of an input",
     .least = 2, .most = 1e9},
    {"markers", EP_PLAN, IS(INTEGER, markers), "M", .help =
     "its markers; with an input, those that it does not state or that filters will leave",
     .least = 1, .most = 2e9},
    {"populations", EP_PLAN, IS(INTEGER, populations), "G", .help =
     "its groups, in place of an input", .initial = "12", .least = 1, .most = 1e6},
    {"ranks", EP_PLAN, IS(INTEGER, ranks), "N", .help = "its MPI ranks (default: 1, or the grid's)",
     .least = 1, .most = 1e6},
    {"ranks-per-node", EP_PLAN, IS(INTEGER, ranks_per_node), "N", .help =
     "ranks on each node (default: up to 4)", .least = 1, .most = 4096},

    HEADING("Machine"),
    {"threads", ALL, IS(INTEGER, threads), "N", .help =
     "threads per rank (default: the rank's share of its processors)", .least = 1, .most = 4096},
    {"memory", ALL, IS(SIZE, memory), "SIZE", .help =
     "memory per rank, such as 512M or 4G (default: the rank's share of the node or cgroup)"},
    {"grid", ALL, IS(GRID, grid), "PxQ", .help =
     "P process rows for samples by Q columns for markers (default: the least traffic)"},
    {"block", ALL, IS(INTEGER, block), "N", .help =
     "the block of the block-cyclic layout, a multiple of 4", .least = 4, .most = 65536},
    {"scratch", GENOTYPES, IS(TEXT, scratch), "FOLDER", .help =
     "where genotypes that do not fit in memory go (default: beside the outputs)"},
    {"kernel", GENOTYPES, IS(TEXT, kernel), "avx512|avx2|neon-dot|neon|portable", .help =
     "the instruction set for products (default: the best that the processor has)"},
    {"quiet", ALL, IS(FLAG, quiet), .help = "print only errors", .letter = 'q'},
};
// clang-format on

const int ep_option_count = EP_COUNT(ep_option_table);
