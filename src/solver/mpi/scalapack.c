/* The symmetric matrix on several ranks. */
#include "solver/mpi/scalapack.h"

#include "base/sizes.h"
#include "solver/symmetric_routines.h"

#include <math.h>

enum { PBLAS_BLOCK = 256 };

/* PBLAS asks this routine for the width of its inner panels. Its own answer, 32, halves the speed
 * of pdsyrk; defining it here is how ScaLAPACK is meant to be tuned. */
int pilaenv_(const int *context, const char *precision) {
    (void)context, (void)precision;
    return PBLAS_BLOCK;
}

static void describe(const ep_symmetric *symmetric, int *descriptor, int64_t rows, int64_t columns,
                     int64_t row_block, int64_t column_block, int64_t stride) {
    int info, zero = 0;
    descinit_(descriptor, &(int){ep_int(rows)}, &(int){ep_int(columns)}, &(int){ep_int(row_block)},
              &(int){ep_int(column_block)}, &zero, &zero, &symmetric->context,
              &(int){ep_int(stride)}, &info);
    assert(info == 0);
}

/* Cblacs_gridinit overwrites its argument, so the handle is kept to be freed. */
static void start(ep_symmetric *symmetric) {
    const ep_grid *grid = symmetric->grid;
    int handle = symmetric->context = Csys2blacs_handle(MPI_Comm_f2c(grid->all.handle));
    Cblacs_gridinit(&symmetric->context, "Row", grid->rows, grid->columns);
    Cfree_blacs_system_handle(handle);
    describe(symmetric, symmetric->descriptor, symmetric->order, symmetric->order,
             symmetric->down.block, symmetric->across.block, symmetric->local.stride);
}

static void finish(ep_symmetric *symmetric) {
    Cblacs_gridexit(symmetric->context);
}

static void add_panel(ep_symmetric *symmetric, ep_dense panel, int64_t width) {
    bool turned = symmetric->marker_side;
    int64_t parts = turned ? symmetric->grid->rows : symmetric->grid->columns;
    int64_t block = symmetric->down.block;
    int descriptor[EP_DESCRIPTOR_SIZE], depth = ep_int(width * parts), one = 1;
    if (turned)
        describe(symmetric, descriptor, depth, symmetric->order, width, block, panel.stride);
    else
        describe(symmetric, descriptor, symmetric->order, depth, block, width, panel.stride);
    pdsyrk_("L", turned ? "T" : "N", &symmetric->order, &depth, &(double){1}, panel.at, &one, &one,
            descriptor, &(double){1}, symmetric->local.at, &one, &one, symmetric->descriptor);
}

static int diagonalise(ep_symmetric *symmetric, double *values, ep_dense vectors, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_grid *grid = symmetric->grid;
    int one = 1, info, query = -1, integers = 7 * symmetric->order + 8 * grid->columns + 2;
    int *integer_work = ep_alloc(&scratch, integers, sizeof *integer_work);
    if (ep_comm_check(&grid->all, &scratch, err))
        return 1;
    double asked = 0;
    pdsyevd_("V", "L", &symmetric->order, symmetric->local.at, &one, &one, symmetric->descriptor,
             values, vectors.at, &one, &one, symmetric->descriptor, &asked, &query, integer_work,
             &integers, &info, 1, 1);
    double needed = ep_symmetric_work_for(
        symmetric->order, (double)ep_cycle_count(symmetric->down, 0, symmetric->order),
        (double)ep_cycle_count(symmetric->across, 0, symmetric->order),
        (double)symmetric->down.block);
    int doubles = ep_int((int64_t)fmax(asked, needed));
    double *work = ep_alloc(&scratch, doubles, sizeof *work);
    if (ep_comm_check(&grid->all, &scratch, err))
        return 1;
    pdsyevd_("V", "L", &symmetric->order, symmetric->local.at, &one, &one, symmetric->descriptor,
             values, vectors.at, &one, &one, symmetric->descriptor, work, &doubles, integer_work,
             &integers, &info, 1, 1);
    int failed = info != 0 && ep_fail(err,
                                      "ScaLAPACK's pdsyevd failed (info %d). Try --solver "
                                      "iterative",
                                      info);
    return ep_comm_agree(&grid->all, failed, err);
}

static int eigen(ep_symmetric *symmetric, double *values, ep_dense top, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_grid *grid = symmetric->grid;
    ep_dense vectors = ep_symmetric_new_local(symmetric, &scratch);
    double *ascending = ep_alloc(&scratch, symmetric->order, sizeof *ascending);
    if (ep_comm_check(&grid->all, &scratch, err) || diagonalise(symmetric, ascending, vectors, err))
        return 1;
    /* Only the wanted columns move: pdgemr2d fails on pieces of 2 GiB. */
    for (int64_t axis = 0; axis < top.columns; axis++) {
        int64_t column = symmetric->order - 1 - axis;
        values[axis] = ascending[column];
        if (ep_cycle_owner(symmetric->across, column) != grid->my_column)
            continue;
        const double *vector = ep_dense_row(vectors, ep_cycle_local(symmetric->across, column));
        for (int64_t i = 0; i < vectors.columns; i++)
            ep_dense_row(top, ep_cycle_global(symmetric->down, grid->my_row, i))[axis] = vector[i];
    }
    ep_comm_sum(&grid->all, top.at, top.rows * top.columns);
    /* When the matrix fits one block, only its owner has the eigenvalues. */
    ep_comm_bcast(&grid->all, values, top.columns * (int64_t)sizeof *values);
    return 0;
}

const ep_symmetric_routines *const ep_distributed_routines =
    &(ep_symmetric_routines){start, finish, add_panel, eigen};
