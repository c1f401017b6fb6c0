/* Measures what the hooks cost on this machine, so that the reader can take it out of the profile. */
#pragma once

#include "format/format.h"

/* Takes some 20 us. Call with signals blocked, before anything can move the beacon. */
void calibration_measure(void);
void calibration_describe(struct tha_file_header *header);
