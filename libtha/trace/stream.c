#include "trace/stream.h"

#include "trace/private.h"

void tha_stream_load(ThaStream *stream, const ThaThread *thread, const ThaBlock *block)
{
    stream->buffer = g_realloc(stream->buffer, block->size + THA_STREAM_PADDING);
    tha_process_read_file(thread->process, stream->buffer, block->size, block->offset);
    memset(stream->buffer + block->size, 0, THA_STREAM_PADDING);
    stream->at = stream->buffer;
    stream->end = stream->buffer + block->size;
}
