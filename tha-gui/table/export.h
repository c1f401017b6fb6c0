/* Tables to the clipboard and to files, written on a worker. The outcome goes to the footer. */
#pragma once

#include "core/job.h"
#include "core/session.h"
#include "report/table/writer.h"
#include "table/listing.h"

/* The listed columns of `rows`. */
void tha_export_copy(ThaJob *job, ThaSession *session, const ThaListing *listing, GArray *rows, ThaFormat format);
/* The listed rows as CSV, with every column. */
void tha_export_save(ThaJob *job, ThaSession *session, const ThaListing *listing, const char *path);
