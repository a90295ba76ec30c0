/* Compares the names that two builds give to source files. */
#ifndef RAMET_CONTEXTS_SOURCES_H
#define RAMET_CONTEXTS_SOURCES_H

#include <stdint.h>

/* How well two spellings of a source file agree.  Each common directory adds one to SAME_BASE. */
enum { UNRELATED, OTHER_FILE, ANY_FILE, SAME_BASE, SAME_FILE = 1 << 16 };

uint32_t source_agreement(const char *left, const char *right);

#endif
