/* The Hungarian method, on a square that is padded with zeros. Rows join one by one, each along the
 * cheapest path of reassignments; prices on rows and columns keep every step's cost from being
 * negative. */
#include "analysis/fit/pairing.h"

#include "base/sizes.h"

#include <math.h>

typedef struct {
    int64_t row;  /* or -1 */
    int64_t from; /* the column before it on the path, or -1 for the row that joins */
    double price, distance;
    bool reached;
} column;

typedef struct {
    ep_dense cosines;
    int64_t size;
    column *columns;
    double *row_price;
} market;

static double cost(const market *self, int64_t row, int64_t j) {
    bool real = row < self->cosines.rows && j < self->cosines.columns;
    double gain = real ? pow(ep_dense_row(self->cosines, row)[j], 2) : 0;
    return 1 - gain - self->row_price[row] - self->columns[j].price;
}

/* Dijkstra's search. Returns the first free column that it reaches. */
static int64_t find_path(const market *self, int64_t joining) {
    column *columns = self->columns;
    for (int64_t j = 0; j < self->size; j++)
        columns[j] = (column){columns[j].row, -1, columns[j].price, cost(self, joining, j), false};
    for (;;) {
        int64_t nearest = -1;
        for (int64_t j = 0; j < self->size; j++)
            if (!columns[j].reached &&
                (nearest < 0 || columns[j].distance < columns[nearest].distance))
                nearest = j;
        column *here = &columns[nearest];
        here->reached = true;
        if (here->row < 0)
            return nearest;
        for (int64_t j = 0; j < self->size; j++) {
            double distance = here->distance + cost(self, here->row, j);
            if (!columns[j].reached && distance < columns[j].distance) {
                columns[j].distance = distance;
                columns[j].from = nearest;
            }
        }
    }
}

static void join(const market *self, int64_t joining) {
    column *columns = self->columns;
    int64_t end = find_path(self, joining);
    double length = columns[end].distance;
    self->row_price[joining] += length;
    for (int64_t j = 0; j < self->size; j++)
        if (columns[j].reached && j != end) {
            self->row_price[columns[j].row] += length - columns[j].distance;
            columns[j].price -= length - columns[j].distance;
        }
    for (int64_t j = end; j >= 0; j = columns[j].from)
        columns[j].row = columns[j].from < 0 ? joining : columns[columns[j].from].row;
}

int ep_pair_axes(ep_dense cosines, int64_t *column_of, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    market self = {.cosines = cosines, .size = ep_max(cosines.rows, cosines.columns)};
    self.columns = ep_alloc(&scratch, self.size, sizeof *self.columns);
    self.row_price = ep_alloc(&scratch, self.size, sizeof *self.row_price);
    if (ep_pool_check(&scratch, err))
        return 1;
    for (int64_t j = 0; j < self.size; j++)
        self.columns[j].row = -1;
    for (int64_t row = 0; row < cosines.rows; row++)
        join(&self, row);
    for (int64_t j = 0; j < self.size; j++)
        if (self.columns[j].row >= 0)
            column_of[self.columns[j].row] = j < cosines.columns ? j : -1;
    return 0;
}
