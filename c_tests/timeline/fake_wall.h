// A rig on a default clock that the test sets.
#ifndef FAKE_WALL_H
#define FAKE_WALL_H

#include "../default_clock.h"
#include "rig.h"

static uint64_t wall;

static inline simtick_time read_fake_wall(void *unused) {
    (void)unused;
    return at(wall);
}

static inline void open_fake_rig(uint32_t members) {
    wall = 0;
    set_default_clock(read_fake_wall, NULL);
    open_rig(members);
}

// The tick comes at this reading, and not a nanosecond sooner. It is finished at once.
#define TAKES_TICK_AT(r, reading, nanos) (wall = (reading)-1, GETS_NOTHING(r), wall++, TAKES_TICK(r, nanos))

#endif
