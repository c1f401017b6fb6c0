#include "trace/sample-file.h"

const ThaLoaderSource tha_loader_sources[] = {
    {THA_SAMPLES_FILE, tha_sample_source_read},
    {NULL, NULL},
};
