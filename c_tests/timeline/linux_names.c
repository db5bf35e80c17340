// Finding a timeline by its name, and the life of that name.
#include <fcntl.h>

#include "named.h"

static simtick_timeline *made;

static void opening_makes_or_finds_and_attaching_only_finds(void) {
    simtick_timeline *same;
    CHECK_REFUSED(simtick_timeline_attach(rig.name, &made), NOT_FOUND);
    CHECK_EQUAL(files_of_rig(), 0);
    open_rig(2);
    CHECK_REFUSED(simtick_timeline_open(rig.name, at(1), 2, &made), MISMATCH);
    CHECK_REFUSED(simtick_timeline_open(rig.name, at(0), 3, &made), MISMATCH);
    CHECK_OK(simtick_timeline_open(rig.name, at(0), 2, &same));
    CHECK_OK(simtick_control_set_speed(rig.control, 3));
    attach_rig();
    CHECK(rig_snapshot().requested_speed == 3);

    // Closing one handle in a process takes nothing from its others.
    JOIN(10, .name = "member");
    simtick_timeline_free(same);
    CHECK_OK(simtick_timeline_attach(rig.name, &same));
    simtick_timeline_free(same);
    CHECK(IS("member", WORKING));
    close_rig();
}

static void the_longest_name_works_with_a_descriptor_and_case_matters(void) {
    static char name[64];
    int descriptor;
    snprintf(name, sizeof name, "%s_Az.09-%s", rig.name, "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx");
    rig.name = name;
    CHECK_EQUAL(strlen(name), 63);
    open_rig(1);
    CHECK_OK(simtick_pacer_descriptor(JOIN(10, .rank = 0)->pacer, &descriptor));
    name[62] = 'X';
    CHECK_REFUSED(simtick_timeline_attach(name, &made), NOT_FOUND);
    name[62] = 'x';
    close_rig();
}

static void another_layout_version_is_refused(void) {
    uint64_t version;
    open_rig(1);
    int file = open(rig_path(), O_RDWR);
    CHECK_EQUAL(pread(file, &version, 8, 8), 8);
    CHECK_EQUAL(pwrite(file, &(uint64_t){version + 1}, 8, 8), 8);
    CHECK_REFUSED(simtick_timeline_open(rig.name, at(0), 1, &made), MISMATCH);
    CHECK_REFUSED(simtick_timeline_attach(rig.name, &made), MISMATCH);
    CHECK_EQUAL(pwrite(file, &version, 8, 8), 8);
    close(file);
    close_rig();
}

static void a_link_or_a_file_of_another_kind_is_refused_and_left_alone(void) {
    char target[160];
    struct stat seen;
    snprintf(target, sizeof target, "%s.target", rig_path());
    for (int kind = 0; kind < 5; kind++) {
        if (kind == 1) close(open(target, O_CREAT | O_WRONLY, 0600));
        if (kind <= 1) CHECK_EQUAL(symlink(target, rig_path()), 0);
        if (kind == 2) CHECK_EQUAL(link(target, rig_path()), 0);
        if (kind == 3) CHECK_EQUAL(mkfifo(rig_path(), 0600), 0);
        if (kind == 4) CHECK_EQUAL(mkdir(rig_path(), 0700), 0);
        simtick_status opened = simtick_timeline_open(rig.name, at(0), 1, &made);
        simtick_status attached = simtick_timeline_attach(rig.name, &made);
        CHECK_EQUAL(remove(rig_path()), 0);
        CHECK_EQUAL(opened, SIMTICK_ERR_MISMATCH);
        CHECK_EQUAL(attached, SIMTICK_ERR_MISMATCH);
        CHECK(kind == 0 ? stat(target, &seen) != 0 : stat(target, &seen) == 0 && seen.st_size == 0);
    }
    CHECK_EQUAL(remove(target), 0);
}

static void a_short_file_is_refused(void) {
    int file = open(rig_path(), O_CREAT | O_WRONLY, 0600);
    CHECK_EQUAL(write(file, "not a timeline", 14), 14);
    close(file);
    simtick_status opened = simtick_timeline_open(rig.name, at(0), 1, &made);
    CHECK_EQUAL(remove(rig_path()), 0);
    CHECK_EQUAL(opened, SIMTICK_ERR_MISMATCH);
}

static void the_file_is_private_whatever_the_umask(void) {
    for (mode_t mask = 0; mask <= 0777; mask += 0777) {
        struct stat seen;
        mode_t usual = umask(mask);
        open_rig(1);
        umask(usual);
        CHECK(stat(rig_path(), &seen) == 0 && (seen.st_mode & 0777) == 0600 && seen.st_uid == geteuid());
        close_rig();
    }
}

static void the_name_is_free_once_the_run_is_over_while_old_handles_live_on(void) {
    simtick_timeline *next;
    open_fast_rig(1);
    fixture *member = JOIN(10, .rank = 0), *observer = JOIN(10, .observer = 1);
    GETS_TICK(member, 10);
    leave(member);
    CHECK_EQUAL(files_of_rig(), 0);
    CHECK_REFUSED(simtick_timeline_attach(rig.name, &made), NOT_FOUND);
    CHECK_OK(simtick_timeline_open(rig.name, at(5), 7, &next));
    GETS_TICK(observer, 10);
    GETS(observer, END);

    // The old run's last handle does not take the new run's name with it.
    attach_rig();
    CHECK_NOW(5);
    simtick_timeline_free(next);
    CHECK_REFUSED(simtick_timeline_attach(rig.name, &made), NOT_FOUND);
    CHECK_EQUAL(files_of_rig(), 0);
    close_rig();
}

static void running_out_of_descriptors_is_a_status_and_leaves_nothing(void) {
    struct rlimit usual, few;
    getrlimit(RLIMIT_NOFILE, &usual);
    few = usual;
    few.rlim_cur = 0;
    CHECK_EQUAL(setrlimit(RLIMIT_NOFILE, &few), 0);
    simtick_status opened = simtick_timeline_open(rig.name, at(0), 1, &made);
    CHECK_EQUAL(setrlimit(RLIMIT_NOFILE, &usual), 0);
    CHECK_EQUAL(opened, SIMTICK_ERR_RESOURCE);
}

static int gate[2];
static int *turn;

static void take_turns_by_rank(int rank) {
    close(gate[1]);
    CHECK_EQUAL(read(gate[0], &(char){0}, 1), 0);
    open_fast_rig(SIMTICK_MAX_PACERS);
    fixture *member = JOIN(10, .rank = rank, .inbox = 1);
    for (int round = 0; round < 3; round++) {
        AWAITS_TICK(member, 10 * (uint64_t)(round + 1));
        CHECK_EQUAL((*turn)++, round * SIMTICK_MAX_PACERS + rank);
    }
    close_rig();
}

static void sixty_four_processes_that_open_at_once_find_one_timeline(void) {
    pid_t children[SIMTICK_MAX_PACERS];
    turn = map_shared(sizeof *turn);
    CHECK_EQUAL(pipe(gate), 0);
    for (int rank = 0; rank < SIMTICK_MAX_PACERS; rank++) children[rank] = start_process(take_turns_by_rank, rank);
    close(gate[0]), close(gate[1]);
    for (int rank = 0; rank < SIMTICK_MAX_PACERS; rank++) check_exit(children[rank]);
    CHECK_EQUAL(*turn, 3 * SIMTICK_MAX_PACERS);
}

// Each visit finds the other process's run or makes one. Only a run that ends after it is found refuses the join.
static void visit_again_and_again(int rank) {
    for (int visit = 0; visit < 200; visit++) {
        fixture *member = rig.pacers;
        CHECK_OK(simtick_timeline_open(rig.name, at(0), 1, &rig.timeline));
        const simtick_role role = {.rank = rank};
        simtick_status status = simtick_timeline_join(rig.timeline, NULL, &role, &member->pacer);
        CHECK(status == SIMTICK_OK || status == SIMTICK_ERR_CLOSED);
        if (status == SIMTICK_OK) {
            CHECK_OK(simtick_pacer_control(member->pacer, &member->control));
            inject(member, 1);
            CHECK_OK(wait_step(member));
            // Two runs under one name would let both processes in here.
            CHECK_EQUAL((*turn)++, 0);
            nap(10 * US);
            (*turn)--;
        }
        close_rig();
    }
}

static void a_run_may_start_while_the_last_is_ending(void) {
    turn = map_shared(sizeof *turn);
    pid_t child = start_process(visit_again_and_again, 1);
    visit_again_and_again(0);
    check_exit(child);
}

int main(void) {
    RUN_NAMED(opening_makes_or_finds_and_attaching_only_finds);
    RUN_NAMED(the_longest_name_works_with_a_descriptor_and_case_matters);
    RUN_NAMED(another_layout_version_is_refused);
    RUN_NAMED(a_link_or_a_file_of_another_kind_is_refused_and_left_alone);
    RUN_NAMED(a_short_file_is_refused);
    RUN_NAMED(the_file_is_private_whatever_the_umask);
    RUN_NAMED(the_name_is_free_once_the_run_is_over_while_old_handles_live_on);
    RUN_NAMED(running_out_of_descriptors_is_a_status_and_leaves_nothing);
    RUN_NAMED(sixty_four_processes_that_open_at_once_find_one_timeline);
    RUN_NAMED(a_run_may_start_while_the_last_is_ending);
    return 0;
}
