# Ramet for GNU Make.  After setting CC:  include $(shell pkg-config --variable=makefile ramet)
#
# Reads    RAMET_GENERATE=DIR or RAMET_PROFILE=PATH, RAMET_RECORD=1, RAMET_OPTIONS='growth=10 ...'
# Defines  RAMET_FLAGS    for compiling and for linking
#          RAMET_LIBS     for the end of the link line
#          RAMET_INPUTS   prerequisites of every object: the profile, and a file that changes
#                         whenever the flags do

PKG_CONFIG ?= pkg-config

ramet_gcc := $(shell $(CC) -dumpfullversion 2>/dev/null)
ramet_module := ramet-gcc-$(firstword $(subst ., ,$(ramet_gcc)))
ifeq ($(ramet_gcc),)
  $(error Ramet is a GCC plugin, but $(CC) is not GCC)
else ifneq ($(ramet_gcc),$(shell $(PKG_CONFIG) --variable=gcc_version $(ramet_module) 2>/dev/null))
  $(error Ramet is not installed for GCC $(ramet_gcc) ($(CC)). Build it with that GCC)
else ifneq ($(and $(RAMET_GENERATE),$(RAMET_PROFILE)),)
  $(error RAMET_GENERATE and RAMET_PROFILE belong to separate builds)
endif

ramet_arguments := $(RAMET_OPTIONS) $(if $(RAMET_RECORD),record)
RAMET_LIBS :=
RAMET_INPUTS := .ramet-flags
ifneq ($(RAMET_GENERATE),)
  ramet_arguments += profile-generate=$(abspath $(RAMET_GENERATE))
  RAMET_LIBS := $(shell $(PKG_CONFIG) --libs ramet-profile)
else ifneq ($(RAMET_PROFILE),)
  ramet_arguments += profile-use=$(abspath $(RAMET_PROFILE))
  RAMET_LIBS := $(shell $(PKG_CONFIG) --libs $(ramet_module))
  RAMET_INPUTS += $(or $(wildcard $(RAMET_PROFILE) $(RAMET_PROFILE)/*),\
    $(error There is no profile at $(RAMET_PROFILE). Build with RAMET_GENERATE and run the program))
endif
RAMET_FLAGS := $(strip $(shell $(PKG_CONFIG) --cflags $(ramet_module)) \
  $(addprefix -fplugin-arg-ramet-,$(ramet_arguments)))

ifneq ($(RAMET_FLAGS),$(strip $(file <.ramet-flags)))
  $(file >.ramet-flags,$(RAMET_FLAGS))
endif
