// Debian keeps the header in a folder of its own. Finding it here spares apps without libpq a warning from pkg-config.
#if __has_include(<postgresql/libpq-fe.h>)
#include <postgresql/libpq-fe.h>
#else
#include <libpq-fe.h>
#endif

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef LIBPQ_HAS_PIPELINING
#error "PostgresSupport needs libpq 14 or later"
#endif
