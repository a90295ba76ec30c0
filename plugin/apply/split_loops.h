/* GCC's loop splitting forgets that a loop may run once though its bound has already passed, as
 * `do ... while (++i < n)` does when n is 0.  Our constants give it more loops to split. */
#ifndef RAMET_APPLY_SPLIT_LOOPS_H
#define RAMET_APPLY_SPLIT_LOOPS_H

/* Keeps that pass out of functions with such a loop. */
void register_splitting_repair(const char *plugin_name);

#endif
