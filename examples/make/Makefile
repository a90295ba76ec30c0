CC = gcc
CFLAGS = -O2
include $(shell pkg-config --variable=makefile ramet)

objects = allocate.o inventory.o main.o

inventory: $(objects)
	$(CC) $(CFLAGS) $(RAMET_FLAGS) -o $@ $(objects) $(RAMET_LIBS)

$(objects): %.o: src/%.c src/inventory.h $(RAMET_INPUTS)
	$(CC) $(CFLAGS) $(RAMET_FLAGS) -c -o $@ $<
