AC_INIT([inventory], [1.0])
AM_INIT_AUTOMAKE([foreign subdir-objects])
AC_PROG_CC
AC_CONFIG_FILES([Makefile])
RAMET_OPTIMIZE
AC_OUTPUT
