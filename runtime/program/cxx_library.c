/* Keeps the C++ library in a program that is linked with it.  SPDX-License-Identifier: MIT
 *
 * Our references to it are weak, so --as-needed drops it once LTO has removed the program's own.
 * But for GNU ld those symbols stay strong, and the link fails.  This one is strong from the start.
 * No code refers to it, so a C program does without it.  A shared library must not have it, since
 * its users would be asked for it. */

__attribute__((visibility("hidden"))) const char ramet_cxx_library = 0;

__asm__(".globl _ZSt16__throw_bad_castv");
