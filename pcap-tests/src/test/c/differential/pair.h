/* Two QPs on the device, with their memory. The requester sends, and the responder receives and binds windows. */
#pragma once
#include "differential.h"

enum { AREA = 3 * PAGE, RECEIVE_SLOTS = 4, GRH_BYTES = 40, MAX_ENTRIES = 3, MAX_INLINE = 64, MARKER = 0x4d4d4d4d };

/* The same memory is registered once for each of these. */
enum region { USUAL, NO_RIGHTS, OTHER_PD, REGIONS };

struct memory {
    char local[AREA], target[AREA], received[RECEIVE_SLOTS][AREA];
};

struct end {
    const char *name;
    struct ibv_cq *cq;
    struct ibv_qp *qp;
    enum { NOT_ARMED, FOR_SOLICITED, FOR_ANY } arming;
};

struct pair {
    enum ibv_qp_type type;
    struct end requester, responder;
    struct ibv_pd *pd, *other_pd;
    struct ibv_comp_channel *channel;
    struct ibv_srq *srq;
    struct ibv_ah *ah;
    struct memory *memory;
    struct ibv_mr *mrs[REGIONS];
    /* Of type 1 and of type 2. */
    struct ibv_mw *windows[2];
    int receives_posted, receives_completed;
    bool has_failed;
};

extern struct pair pair;

void open_pair(void);
void close_pair(void);

/* Waits for all that follows from the signalled request `last` of `poster`, and prints it. */
void settle(struct end *poster, uint64_t last, bool awaits_marker);
