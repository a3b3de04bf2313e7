#include <errno.h>
#include <sqlite3.h>
#include <sys/stat.h>

// Swift cannot call a variadic C function.
static inline int schemagen_set_option(sqlite3 *database, int option, int value) {
    return sqlite3_db_config(database, option, value, (int *)0);
}

// Swift's own atomics need macOS 15.
static inline sqlite3_int64 schemagen_increment(sqlite3_int64 *counter) {
    return __atomic_add_fetch(counter, 1, __ATOMIC_RELAXED);
}

// SQLite reports a quota, a limit on file size, or no room for the WAL's index as a plain I/O error.
static inline int schemagen_is_out_of_room(sqlite3 *database) {
    int cause = sqlite3_system_errno(database) ? sqlite3_system_errno(database) : errno;
    return cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
}

// Zero for a missing file. In Swift, stat names both a type and a function, and its module differs between systems.
static inline sqlite3_uint64 schemagen_file_number(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? status.st_ino : 0;
}
