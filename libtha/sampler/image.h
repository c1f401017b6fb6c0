/* A file of code, or a nameless region of it, as the recorder knows it. It is shared by the processes that map it,
 * and read when a sample first needs it. */
#pragma once

#include "sampler/frame-rule.h"
#include "sampler/procfs.h"
#include "sampler/sample-writer.h"

typedef struct ThaImage ThaImage;

/* An address in an image. */
typedef struct {
    guint64 offset;
    ThaFrameRule *rule; /* or NULL */
    guint64 function;   /* its start if it has a symbol, else the address */
    guint32 module;
    gboolean is_start; /* of the process: nothing called it */
} ThaCodeSite;

typedef struct ThaImages ThaImages;

ThaImages *tha_images_new(ThaSampleWriter *writer);
void tha_images_free(ThaImages *images);
ThaImage *tha_images_get(ThaImages *images, const ThaMapping *mapping);

/* Writes the module and the symbol if they are new. `tid` is a thread that has `mapping`. */
const ThaCodeSite *tha_image_get_site(ThaImage *image, guint32 tid, const ThaMapping *mapping, guint64 address);
const char *tha_image_get_path(const ThaImage *image);
