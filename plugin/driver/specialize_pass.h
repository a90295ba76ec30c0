/* The pass ramet-specialize: lift, decide, apply. */
#ifndef RAMET_DRIVER_SPECIALIZE_PASS_H
#define RAMET_DRIVER_SPECIALIZE_PASS_H

unsigned run_specialize_pass();

#endif
