#include "cli/shard.h"

#include "cli/command.h"

#include <ctype.h>
#include <stdlib.h>

enum { MAX_SHARDS = 1 << 20 };

bool shard_parse(const char *text, Shard *shard)
{
    *shard = (Shard){0, 1};
    if (!text)
        return true;
    char *end;
    uint64_t index = strtoull(text, &end, 10), count = 0;
    if (isdigit((unsigned char)*text) && *end == '/' && isdigit((unsigned char)end[1]))
        count = strtoull(end + 1, &end, 10);
    if (*end || !count || count > MAX_SHARDS || index > count) {
        report_error("--shard takes I/N, with I at most N and N from 1 to %d, not '%s'", MAX_SHARDS,
                     text);
        return false;
    }
    *shard = (Shard){(uint32_t)(index % count), (uint32_t)count};
    return true;
}
