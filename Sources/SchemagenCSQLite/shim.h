#include <errno.h>
#include <sqlite3.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

// Swift cannot call a variadic C function.
static inline int schemagen_set_option(sqlite3 *database, int option, int value) {
    return sqlite3_db_config(database, option, value, (int *)0);
}

// Swift's own atomics need macOS 15.
static inline sqlite3_int64 schemagen_increment(sqlite3_int64 *counter) {
    return __atomic_add_fetch(counter, 1, __ATOMIC_RELAXED);
}

static inline uintptr_t schemagen_load(uintptr_t *word) { return __atomic_load_n(word, __ATOMIC_ACQUIRE); }

static inline void schemagen_store(uintptr_t *word, uintptr_t value) { __atomic_store_n(word, value, __ATOMIC_RELEASE); }

// Stores the value if the word holds what is expected. Returns what the word held.
static inline uintptr_t schemagen_replace(uintptr_t *word, uintptr_t expected, uintptr_t value) {
    __atomic_compare_exchange_n(word, &expected, value, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
    return expected;
}

// SQLite reports a quota, a limit on file size, or no room for the WAL's index as a plain I/O error.
static inline int schemagen_is_out_of_room(sqlite3 *database) {
    int cause = sqlite3_system_errno(database) ? sqlite3_system_errno(database) : errno;
    return cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
}

#ifdef __APPLE__
#define SCHEMAGEN_MODIFIED st_mtimespec
#else
#define SCHEMAGEN_MODIFIED st_mtim
#endif

// What the system said when SQLite last failed to open a file.
static inline const char *schemagen_system_error(sqlite3 *database) {
    return sqlite3_system_errno(database) ? strerror(sqlite3_system_errno(database)) : 0;
}

typedef struct {
    sqlite3_uint64 number;
    sqlite3_int64 size;
    sqlite3_int64 seconds;
    sqlite3_int64 nanoseconds;
} schemagen_file_status;

// All zeros for a missing file. In Swift, stat names both a type and a function, and its module differs between systems.
static inline schemagen_file_status schemagen_stat(const char *path) {
    struct stat status;
    schemagen_file_status result = {0, 0, 0, 0};
    if (stat(path, &status) != 0) return result;
    result.number = status.st_ino;
    result.size = status.st_size;
    result.seconds = status.SCHEMAGEN_MODIFIED.tv_sec;
    result.nanoseconds = status.SCHEMAGEN_MODIFIED.tv_nsec;
    return result;
}
