check = dependency('check', required: false)
# A GCC with its own sysroot finds Check through pkg-config, but cannot use it.
if check.found() and cc.has_header('check.h', dependencies: check)
  subdir('unit')
endif
subdir('benchmarks/contexts')
