/* The subcommands of `ramet`.  Each gets its own name as argv[0], and returns the exit status. */
#ifndef RAMET_TOOLS_COMMANDS_H
#define RAMET_TOOLS_COMMANDS_H

#define EXIT_USAGE 2

int command_optimize(int argc, char **argv);
int command_stand_in(int argc, char **argv);
int command_show(int argc, char **argv);
int command_merge(int argc, char **argv);
int command_opt(int argc, char **argv);
int command_report(int argc, char **argv);

/* Prints "ramet: MESSAGE" on standard error. */
void print_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A profile_complaint that prints the message, and counts it in the unsigned at `count`. */
void print_complaint(void *count, const char *message);

/* Adds the file or directory at `path` to the list `*sum`, which is null until one is good. */
struct profile;
void add_profile(struct profile **sum, const char *path, double weight, unsigned *complaints);

#endif
