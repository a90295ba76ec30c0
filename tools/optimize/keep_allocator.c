/* The first object of each link with LTO.  Calls of builtins are invisible until LTO has run, and
 * by then --as-needed has dropped a library that provides only malloc.  This refers to it in time.
 */
__asm__(".globl malloc");
