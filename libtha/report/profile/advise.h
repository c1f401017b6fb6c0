/* tha advise: what tracing cost, and how to make it cost less. */
#pragma once

#include "report/report.h"

extern const ThaReport tha_advise_report;
