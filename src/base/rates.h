/* How fast things go, for plans and for choices between methods. The rates are fixed and not
 * measured, so that every rank and every run chooses alike. */
#ifndef EVENPCA_BASE_RATES_H
#define EVENPCA_BASE_RATES_H

/* Multiply-adds a second on one core: in PBLAS, in the kernels on packed calls, and in dense
 * products with few columns or of a small order. */
#define EP_PBLAS_RATE 20e9
#define EP_PACKED_RATE 50e9
#define EP_NARROW_DENSE_RATE 6e9
/* A product with dosages takes this many times as long as one with packed calls. */
#define EP_DOSAGE_FACTOR 2.5
/* Seconds for pdsyevd, over the order cubed. */
#define EP_PDSYEVD_SECONDS 4e-10

/* A second on one core: calls in a pass outside the solver, pairs of calls that pruning compares,
 * calls parsed from a format such as a compressed VCF, and numbers written as text. */
#define EP_PASS_RATE 10e9
#define EP_LD_RATE 100e9
#define EP_PARSE_RATE 1e8
#define EP_WRITE_RATE 1e7

/* Bytes a second on one rank: within memory, from a disk, and through a collective. */
#define EP_COPY_RATE 4e9
#define EP_DISK_RATE 1e9
#define EP_NETWORK_RATE 1e9
/* A shared file system serves no more ranks than this at the disk's rate. */
#define EP_FILE_SYSTEM_RANKS 10

#endif
