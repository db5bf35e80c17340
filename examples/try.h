// The examples' error handling: stop with the library's message, and pass conditions on.
#ifndef TRY_H
#define TRY_H

#include <stdio.h>
#include <stdlib.h>

#include <simtick.h>

#define TRY(call) exit_on_error(call, #call)

static inline simtick_status exit_on_error(simtick_status status, const char *call) {
    if (status >= 0) return status;
    fprintf(stderr, "%s: %s\n", call, simtick_status_message(status));
    exit(1);
}

#endif
