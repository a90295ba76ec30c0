/* Keeps the plain functions out of shared libraries.  SPDX-License-Identifier: MIT
 *
 * The linker script asks for the symbol below.  glibc's start file defines it in every program, so
 * only a library's link takes this file from its archive, and with it the empty groups. */

__attribute__((visibility("hidden"))) const int _IO_stdin_used = 0;

#define EMPTY_GROUP(name) ".pushsection .text,\"axG\",%progbits," name ",comdat\n.popsection\n"

__asm__(EMPTY_GROUP("ramet_malloc_family") EMPTY_GROUP("ramet_operators"));
