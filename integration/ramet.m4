# RAMET_OPTIMIZE
# --------------
# Builds the whole package with Ramet, unless configure gets --without-ramet.  Put it just before
# AC_OUTPUT, so that configure's own test programs are not instrumented.
AC_DEFUN([RAMET_OPTIMIZE], [
AC_REQUIRE([AC_PROG_CC])
AC_REQUIRE([PKG_PROG_PKG_CONFIG])
AC_ARG_WITH([ramet], [AS_HELP_STRING([--without-ramet], [do not use the Ramet GCC plugin])])
AC_ARG_VAR([RAMET_GENERATE], [instrument, and write profiles to this directory])
AC_ARG_VAR([RAMET_PROFILE], [optimize with this profile, or directory of them])
AC_ARG_VAR([RAMET_RECORD], [if not empty, keep a record in each binary for `ramet report'])
AC_ARG_VAR([RAMET_OPTIONS], [more plugin arguments, such as growth=10])
AS_IF([test "$with_ramet" != no], [_RAMET_FIND _RAMET_ADD_FLAGS])
])

AC_DEFUN([_RAMET_FIND], [
AC_MSG_CHECKING([for Ramet])
ramet_gcc=$($CC -dumpfullversion 2>/dev/null) ||
  AC_MSG_ERROR([Ramet is a GCC plugin, but $CC is not GCC])
ramet_module=ramet-gcc-${ramet_gcc%%.*}
test "$($PKG_CONFIG --variable=gcc_version $ramet_module 2>/dev/null)" = "$ramet_gcc" ||
  AC_MSG_ERROR([Ramet is not installed for GCC $ramet_gcc ($CC). Build it with that GCC])
ramet_plugin=$($PKG_CONFIG --variable=plugin $ramet_module)
$CC -fplugin="$ramet_plugin" -fsyntax-only -x c /dev/null >&AS_MESSAGE_LOG_FD 2>&1 ||
  AC_MSG_FAILURE([$CC cannot load Ramet. Build it again with that GCC])
AC_MSG_RESULT([$ramet_plugin])
])

AC_DEFUN([_RAMET_ADD_FLAGS], [
ramet_arguments="$RAMET_OPTIONS ${RAMET_RECORD:+record}"
AS_IF([test -n "$RAMET_GENERATE" && test -n "$RAMET_PROFILE"],
  [AC_MSG_ERROR([RAMET_GENERATE and RAMET_PROFILE belong to separate builds])],
  [test -n "$RAMET_GENERATE"],
  [ramet_arguments="$ramet_arguments profile-generate=$(realpath -m "$RAMET_GENERATE")"
   LIBS="$LIBS $($PKG_CONFIG --libs ramet-profile)"],
  [test -n "$RAMET_PROFILE"],
  [test -e "$RAMET_PROFILE" || AC_MSG_ERROR([there is no profile at $RAMET_PROFILE])
   ramet_arguments="$ramet_arguments profile-use=$(realpath "$RAMET_PROFILE")"
   LIBS="$LIBS $($PKG_CONFIG --libs $ramet_module)"])

ramet_flags=-fplugin=$ramet_plugin
for ramet_argument in $ramet_arguments; do
  ramet_flags="$ramet_flags -fplugin-arg-ramet-$ramet_argument"
done
CPPFLAGS="$CPPFLAGS $($PKG_CONFIG --cflags-only-I $ramet_module)"
CFLAGS="$CFLAGS $ramet_flags"
CXXFLAGS="$CXXFLAGS $ramet_flags"
# Libtool drops flags that it does not know when it links a library.
for ramet_flag in ${LIBTOOL:+$ramet_flags}; do
  LDFLAGS="$LDFLAGS -Xcompiler $ramet_flag"
done
])
