// A plug-in host loads the library, uses it and unloads it, and then the thread ends.
#include <dlfcn.h>

#include "fixture.h"

#define LOAD(name) \
    __typeof__(simtick_##name) *name; \
    CHECK(*(void **)&name = dlsym(library, "simtick_" #name))

static void *load_use_and_unload(void *path) {
    void *library = dlopen(path, RTLD_NOW);
    CHECK(library);
    LOAD(pacer_new_with_inbox);
    LOAD(pacer_wait);
    LOAD(pacer_free);
    simtick_pacer *pacer;
    simtick_step step;
    simtick_time limit = at(50 * US);
    CHECK_OK(pacer_new_with_inbox(NULL, at(0), 8, &pacer));
    CHECK_OK(pacer_wait(pacer, &limit, NULL, &step));
    pacer_free(pacer);
    CHECK_EQUAL(dlclose(library), 0);
    CHECK(dlopen(path, RTLD_NOW | RTLD_NOLOAD) == NULL);
    return NULL;
}

int main(int argc, char **argv) {
    CHECK_EQUAL(argc, 3);
    for (int rounds = atoi(argv[2]); rounds > 0; rounds--) join(spawn(load_use_and_unload, argv[1]));
    return 0;
}
