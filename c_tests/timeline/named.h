// A named rig across processes, and the files behind it.
#ifndef NAMED_H
#define NAMED_H

#include <glob.h>
#include <sys/stat.h>

#include "../process.h"
#include "rig.h"

static inline const char *rig_path(void) {
    static char path[128];
    snprintf(path, sizeof path, "/dev/shm/simtick-%u-%s", geteuid(), rig.name);
    return path;
}

static inline size_t count_files(const char *pattern) {
    glob_t found = {.gl_pathc = 0};
    glob(pattern, 0, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

// The timeline's file, and its descriptors' sockets. Those are named after the file's inode, so they count only
// if a call has seen the file.
static inline size_t files_of_rig(void) {
    static char sockets[128];
    struct stat file;
    bool exists = lstat(rig_path(), &file) == 0;
    if (exists) snprintf(sockets, sizeof sockets, "/dev/shm/simtick-%u+%jx-*", geteuid(), (uintmax_t)file.st_ino);
    return exists + count_files(sockets);
}

static void (*process_body)(int);

// Freeing the inherited handles would do, but for qemu, where the library cannot tell that they are inherited.
static inline void begin_afresh(int argument) {
    static volatile struct rig set_aside;
    set_aside = rig;
    rig = (struct rig){.name = set_aside.name};
    process_body(argument);
}

// A child with no handles yet.
static inline pid_t start_process(void (*body)(int), int argument) {
    process_body = body;
    return start_child(begin_afresh, argument);
}

// Each test has a name of its own, and must leave no file behind.
#define RUN_NAMED(test) (name_rig(), RUN(test), CHECK_EQUAL(files_of_rig(), 0))

// A child's body: a member called "stuck", of rank 0 in a run of two, that never finishes its tick at 10.
static inline void get_stuck_in_a_step(int unused) {
    (void)unused;
    open_rig(2);
    fixture *member = JOIN(10, .name = "stuck");
    AWAITS_TICK(member, 10);
    for (;;) pause();
}

// Gives a member of rank 1 whose tick at 10 is held by a child that runs `body`.
static inline fixture *join_behind(void (*body)(int), pid_t *child) {
    *child = start_process(body, 0);
    open_fast_rig(2);
    fixture *held = JOIN(10, .name = "held", .rank = 1);
    finish(held);
    AWAIT(row_of("stuck").snapshot.ticks == 1);
    return held;
}

#endif
