/* `tha tprof`: CPU time by process, thread, module and symbol. */
#pragma once

#include "report/report.h"

extern const ThaReport tha_tprof_report;
