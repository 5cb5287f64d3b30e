#include "farview.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ASSERT(...) \
    if (!(__VA_ARGS__)) fprintf(stderr, "line %d: %s; last error: %s\n", __LINE__, #__VA_ARGS__, farview_last_error()), exit(1)
#define EXPECT(status, ...) ASSERT(FARVIEW_STATUS_##status == __VA_ARGS__)
