/* Tries the one thing that its line of input names, and prints "done" or "refused".
 * Everything is bounded, so that it is harmless where a limit fails. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>
#include <utime.h>

static char verb[99], target[999];
static int is(const char *name) { return !strcmp(verb, name); }

static void linger(void) {
    alarm(20);
    pause();
    _exit(0);
}

static int attempt(void) {
    struct sockaddr_in port = {AF_INET, htons(atoi(target)), {htonl(INADDR_LOOPBACK)}, {0}};
    struct sockaddr_un path = {AF_UNIX, ""};
    memcpy(path.sun_path, target, sizeof path.sun_path - 1);
    int pair[2] = {-1, -1};
    struct rlimit limit;
    struct stat found;
    if (is("read")) return open(target, O_RDONLY) >= 0;
    if (is("list")) return opendir(target) != NULL;
    if (is("write")) return open(target, O_WRONLY | O_CREAT, 0600) >= 0;
    if (is("link")) return !symlink(target, "link") || !link(target, "link");
    if (is("chmod")) return !chmod(target, 0604) && !stat(target, &found) && (found.st_mode & 0777) == 0604;
    if (is("touch")) return !utime(target, &(struct utimbuf){1, 1}) && !stat(target, &found) && found.st_mtime == 1;
    if (is("empty")) return !truncate(target, 0) || open(target, O_RDONLY | O_TRUNC) >= 0;
    if (is("remove")) return !unlink(target);
    if (is("tcp")) return !connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&port, sizeof port);
    if (is("udp")) return sendto(socket(AF_INET, SOCK_DGRAM, 0), "x", 1, 0, (void *)&port, sizeof port) == 1;
    if (is("unix")) return !socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) && sendto(pair[0], "x", 1, 0, (void *)&path, sizeof path) == 1;
    if (is("signal")) return atoi(target) > 1 && !kill(atoi(target), SIGCONT);
    if (is("inspect")) return !prlimit(atoi(target), RLIMIT_CORE, NULL, &limit);
    if (is("variable")) return getenv(target) != NULL;
    if (is("fresh")) return open("made", O_WRONLY | O_CREAT | O_EXCL, 0600) >= 0;
    if (is("hide") || is("stay")) {
        /* The child is named, so that the test can look for it. */
        if (pipe(pair)) return 0;
        if (fork() == 0) {
            setsid();
            setpgid(0, 0);
            prctl(PR_SET_NAME, target);
            close(1), close(2), close(pair[1]);
            linger();
        }
        close(pair[1]);
        if (read(pair[0], verb + 9, 1) == 0 && is("stay")) linger();
        return 1;
    }
    static char block[1 << 20];
    for (int n = 0; n < 24; n++) {
        sprintf(target, "file%d", n);
        if (is("fork") && fork() == 0) linger();
        if (is("disk") && write(creat(target, 0600), block, sizeof block / 2) < 0) return 0;
        if (is("memory") && !memset(malloc(4 << 20), 1, 4 << 20)) return 0;
    }
    return 1;
}

int main(void) {
    if (scanf("%98s %998s", verb, target) < 1) return 2;
    puts(attempt() ? "done" : "refused");
}
