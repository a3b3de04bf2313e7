#include <sqlite3.h>

// Swift cannot call a variadic C function.
static inline int schemagen_set_option(sqlite3 *database, int option, int value) {
    return sqlite3_db_config(database, option, value, (int *)0);
}

// Swift's own atomics need macOS 15.
static inline sqlite3_int64 schemagen_increment(sqlite3_int64 *counter) {
    return __atomic_add_fetch(counter, 1, __ATOMIC_RELAXED);
}
