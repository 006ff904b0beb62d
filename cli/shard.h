/* The --shard option, which splits one job among the tasks of a cluster. */
#ifndef ASSAY_CLI_SHARD_H
#define ASSAY_CLI_SHARD_H

#include <stdbool.h>
#include <stdint.h>

/* It takes the items whose number leaves `index` when divided by `count`. */
typedef struct Shard {
    uint32_t index;
    uint32_t count;
} Shard;

/* "I/N", where I may count from 0 or from 1; NULL is the whole. Reports what is wrong. */
bool shard_parse(const char *text, Shard *shard);

#endif
