#include "trace/loader.h"

const ThaLoaderSource tha_loader_sources[] = {
    {NULL, NULL},
};
