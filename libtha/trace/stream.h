/* The entries of a stream, a block at a time. */
#pragma once

#include "trace/events.h"

#define THA_MAX_NUMBER_BYTES 10
/* Zeros follow the block, so that an entry can be decoded first and checked against the end afterwards. */
#define THA_STREAM_PADDING 128

typedef struct {
    guint8 *buffer;
    const guint8 *at;
    const guint8 *end;
} ThaStream;

/* Reuses the buffer, which may be NULL. */
void tha_stream_load(ThaStream *stream, const ThaThread *thread, const ThaBlock *block);

static inline guint64 tha_stream_read_number(ThaStream *stream)
{
    guint64 number = 0;

    for (guint i = 0; i < THA_MAX_NUMBER_BYTES; i++) {
        guint8 byte = *stream->at++;
        number |= (guint64)(byte & 0x7f) << (7 * i);
        if (byte < 0x80)
            break;
    }
    return number;
}
