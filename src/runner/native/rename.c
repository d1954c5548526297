/* Preloaded into a confined Cargo build. rustc moves a library from a temporary folder into place,
 * which Landlock's first version refuses as if the two folders were on different disks. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static int copy(int from, int to) {
    char buffer[1 << 16];
    for (;;) {
        ssize_t length = read(from, buffer, sizeof buffer);
        if (length <= 0) return (int)length;
        if (write(to, buffer, (size_t)length) != length) return -1;
    }
}

int rename(const char *old_path, const char *new_path) {
    int result = ((__typeof__(&rename))dlsym(RTLD_NEXT, "rename"))(old_path, new_path);
    if (result == 0 || errno != EXDEV) return result;
    int from = open(old_path, O_RDONLY | O_CLOEXEC);
    if (from < 0) return -1;
    int to = open(new_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0700);
    result = to < 0 || copy(from, to) != 0 ? -1 : unlink(old_path);
    close(from);
    if (to >= 0) close(to);
    return result;
}
