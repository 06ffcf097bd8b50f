/* What the files of the generator share. */
#pragma once
#define _GNU_SOURCE
#include <errno.h>
#include <infiniband/verbs.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE = 4096, PORT = 1, QKEY = 0x1234, EMPTY_GID_INDEX = 40 };

#define LENGTH(array) ((int) (sizeof(array) / sizeof(array)[0]))

/* For set-up and clean-up, which must not fail on either device. */
#define MUST(condition) ((condition) ? (void) 0 : give_up(__FILE__, __LINE__, #condition))

/* Polls for a condition that no descriptor announces. */
#define AWAIT(condition) \
    do { \
        int64_t deadline = new_deadline(); \
        while (!(condition) && may_wait(deadline, #condition)) { \
        } \
    } while (0)

#define PICK(...) pick((const long[]) {__VA_ARGS__}, LENGTH(((const long[]) {__VA_ARGS__})))

/* differential.c */
extern struct ibv_context *device;
extern struct ibv_device_attr limits;
extern const char *own_address;
extern int gid_index;
struct ibv_ah_attr route_to_self(void);

/* choices.c */
void seed_choices(uint64_t seed);
int below(int bound);
bool one_in(int odds);
long pick(const long *values, int count);
void fill(void *memory, size_t bytes);

/* trace.c. A step is one line: a call, its arguments, "->", and all that followed from it. */
_Noreturn void give_up(const char *file, int line, const char *condition);
int64_t new_deadline(void);
bool may_wait(int64_t deadline, const char *condition);
bool await_readable(int first, int second);
bool is_readable(int descriptor);
__attribute__((format(printf, 1, 2))) void step(const char *format, ...);
bool result(int error);
bool created(const void *object);
uint32_t checksum(const void *memory, size_t bytes);
const char *type_name(enum ibv_qp_type type);
const char *state_name(enum ibv_qp_state state);
const char *status_name(enum ibv_wc_status status);
enum ibv_qp_state state_of(struct ibv_qp *qp);
bool is_draining(struct ibv_qp *qp);
bool has_async_event(enum ibv_event_type type);
void print_async_events(void);

/* qp-attributes.c */
int required_mask(enum ibv_qp_type type, enum ibv_qp_state from, enum ibv_qp_state to);
struct ibv_qp_attr usual_attributes(uint32_t peer);
void move_up_to(struct ibv_qp *qp, struct ibv_qp_attr attributes, enum ibv_qp_state last);
void print_attributes(const struct ibv_qp_attr *attributes, int mask);

/* The families of sequences. Each leaves no object behind. */
void run_objects(void);
void run_transitions(void);
void run_transfers(void);
void run_connections(void);
