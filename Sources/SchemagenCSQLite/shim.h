#include <sqlite3.h>

// Swift cannot call a variadic C function.
static inline int schemagen_set_option(sqlite3 *database, int option, int value) {
    return sqlite3_db_config(database, option, value, (int *)0);
}
