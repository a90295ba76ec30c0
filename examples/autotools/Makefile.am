bin_PROGRAMS = inventory
inventory_SOURCES = src/allocate.c src/inventory.c src/inventory.h src/main.c
