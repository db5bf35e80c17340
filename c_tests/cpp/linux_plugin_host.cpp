// Loads a plug-in, runs it and closes it. It must then be gone, while this thread lives on.
#include <dlfcn.h>

#include <iostream>

#include "../check.h"

static void a_plug_in_unloads(const char *path) {
    // This also loads the C++ library first. Loaded for a plug-in, it would keep that plug-in.
    std::cout << path << std::endl;
    void *plugin = dlopen(path, RTLD_NOW);
    CHECK(plugin);
    reinterpret_cast<void (*)()>(dlsym(plugin, "run"))();
    CHECK_EQUAL(dlclose(plugin), 0);
    CHECK(!dlopen(path, RTLD_NOW | RTLD_NOLOAD));
}

int main(int argc, char **argv) {
    CHECK(argc > 1);
    for (int index = 1; index < argc; index++) a_plug_in_unloads(argv[index]);
}
