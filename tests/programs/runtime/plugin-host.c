/* plugin-host PLUGIN...: loads, runs and unloads each in turn, and prints where it was. */
#include "common.h"
#include <dlfcn.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *plugin = dlopen(argv[i], RTLD_NOW);
        CHECK(plugin);
        void (*run)(int) = (void (*)(int))dlsym(plugin, "run_plugin");
        run(i * 1000);
        printf("%p\n", (void *)run);
        CHECK(dlclose(plugin) == 0);
    }
}
