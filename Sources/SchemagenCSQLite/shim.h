#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#if defined(__linux__) && __has_include(<linux/stat.h>)
#include <linux/stat.h>
#include <sys/syscall.h>
#endif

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

// The file's number alone. Once its times have been read, Linux 6.13 and later records them anew at the next write, and
// that makes a small commit take half as long again.
static inline sqlite3_uint64 schemagen_file_number(const char *path) {
#if defined(SYS_statx) && defined(STATX_INO)
    struct statx status;
    if (syscall(SYS_statx, AT_FDCWD, path, 0, STATX_INO, &status) == 0) return status.stx_ino;
#endif
    return schemagen_stat(path).number;
}

// The number that a file holds, or zero if there is none. Swift cannot call open.
// An empty file is removed: its writer stopped halfway, perhaps before it let other users write the file.
static inline sqlite3_int64 schemagen_read_number(const char *path) {
    schemagen_file_status status = schemagen_stat(path);
    if (status.size == 0) {
        if (status.number != 0) unlink(path);
        return 0;
    }
    sqlite3_int64 number = 0;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return 0;
    if (read(file, &number, sizeof number) != sizeof number) number = 0;
    close(file);
    return number;
}

// Writes over the number in one call, so that no kill can leave half of it. Returns whether that worked.
static inline int schemagen_write_number(const char *path, sqlite3_int64 number, const char *model) {
    struct stat status;
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0) return 0;
    // Whoever may write the model must be able to write this file too, whatever the umask.
    if (stat(model, &status) == 0) fchmod(file, status.st_mode & 0666);
    int isWritten = write(file, &number, sizeof number) == sizeof number;
    close(file);
    return isWritten;
}
