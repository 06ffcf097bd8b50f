/* The CM calls of a sequence. Each prints its line, and returns whether it succeeded. */
#pragma once
#include "differential.h"

#include <rdma/rdma_cma.h>

struct cm_id {
    const char *name;
    /* Where the ID stands in its life. It is printed with each call. */
    const char *stage;
    struct rdma_cm_id *id;
    struct ibv_cq *cq;
};

enum host { OWN, WILDCARD, FOREIGN };

void create_id(struct cm_id *end, const char *name, enum rdma_port_space space);
void destroy_id(struct cm_id *end);
void destroy_channels(void);
void add_qp(struct cm_id *end);
bool call_set_option(struct cm_id *end);
bool call_bind(struct cm_id *end, enum host host, in_port_t port);
bool call_listen(struct cm_id *end, int backlog);
bool call_resolve_addr(struct cm_id *end, in_port_t port);
bool call_resolve_route(struct cm_id *end);
bool call_connect(struct cm_id *end);
bool call_accept(struct cm_id *end);
bool call_reject(struct cm_id *end);
bool call_establish(struct cm_id *end);
bool call_notify(struct cm_id *end);
bool call_disconnect(struct cm_id *end);
bool call_migrate(struct cm_id *end);

/* Waits for an event and prints it. Returns its type, or -1. A request's new ID goes to `accepted`. */
int take_event(struct cm_id *end, struct cm_id *accepted);
