/* The rings that the rxe provider shares with its driver. They are found by watching the provider map them. */
#pragma once
#include "endpoint.h"

#include <dlfcn.h>
#include <rdma/ib_user_verbs.h>
#include <rdma/rdma_user_rxe.h>

struct ring {
    struct rxe_queue_buf *header;
    /* Copies, as the header may be overwritten. */
    uint32_t slots, slot_bytes;
};

static struct ring rings[64];
static int ring_count;

/* The libraries find this before the C library's, as the program is linked with -rdynamic. */
void *mmap(void *address, size_t bytes, int protection, int flags, int descriptor, off_t offset)
{
    __typeof__(mmap) *next = dlsym(RTLD_NEXT, "mmap");
    struct rxe_queue_buf *header = next(address, bytes, protection, flags, descriptor, offset);
    Dl_info caller;
    if (header != MAP_FAILED && dladdr(__builtin_return_address(0), &caller) && strstr(caller.dli_fname, "librxe")) {
        CHECK(ring_count < LENGTH(rings));
        rings[ring_count++] = (struct ring) {header, header->index_mask + 1, 1U << header->log2_elem_size};
    }
    return header;
}

/* After a queue pair is created this is its send ring, which the provider maps after the receive ring. */
static inline struct ring newest_ring(void)
{
    CHECK(ring_count > 0);
    return rings[ring_count - 1];
}

static inline void *slot_at(struct ring ring, uint32_t index)
{
    return ring.header->data + (size_t) (index % ring.slots) * ring.slot_bytes;
}

static inline void advance_producer(struct ring ring)
{
    __atomic_store_n(&ring.header->producer_index, (ring.header->producer_index + 1) % ring.slots, __ATOMIC_RELEASE);
}

/* A POST_SEND command with no requests. Returns 0, or the errno. */
static inline int ring_doorbell(struct ibv_qp *qp)
{
    struct ib_uverbs_post_send_resp response;
    struct {
        struct ib_uverbs_cmd_hdr header;
        uint64_t response;
        uint32_t qp_handle, requests, sges, request_bytes;
    } command = {.header = {IB_USER_VERBS_CMD_POST_SEND, sizeof command / 4, sizeof response / 4},
                 .response = (uintptr_t) &response,
                 .qp_handle = qp->handle,
                 .request_bytes = sizeof(struct ibv_send_wr)};
    return write(qp->context->cmd_fd, &command, sizeof command) == sizeof command ? 0 : errno;
}

/* ---- FLUSH and ATOMIC_WRITE, for which rdma-core 44 has neither calls nor names ---- */

enum { WR_FLUSH = 14, WR_ATOMIC_WRITE = 15, WC_FLUSH = 8, WC_ATOMIC_WRITE = 9 };
enum { ACCESS_FLUSH_GLOBAL = 1 << 8, ACCESS_FLUSH_PERSISTENT = 1 << 9 };
enum { FLUSH_GLOBAL = 1, FLUSH_PERSISTENT = 2, FLUSH_RANGE = 0, FLUSH_REGION = 1 };

struct flush_fields {
    uint64_t address;
    uint32_t bytes, rkey;
    uint8_t placement, selectivity;
};

/* Connects the pair, and returns the requester's send ring. */
static inline struct ring connect_for_flush(void)
{
    connect_shaped(&responder, &requester,
                   (struct shape) {.more_access = ACCESS_FLUSH_GLOBAL | ACCESS_FLUSH_PERSISTENT});
    return newest_ring();
}

static inline struct rxe_send_wqe *start_request(struct ring ring, uint32_t opcode, struct target target,
                                                 uint32_t bytes)
{
    struct rxe_send_wqe *request = memset(slot_at(ring, ring.header->producer_index), 0, ring.slot_bytes);
    request->wr.opcode = opcode;
    request->wr.send_flags = IBV_SEND_SIGNALED;
    request->iova = request->wr.wr.rdma.remote_addr = target.address;
    request->dma.length = request->dma.resid = bytes;
    return request;
}

static inline struct ibv_wc finish_request(struct ring ring)
{
    advance_producer(ring);
    CHECK_EQUAL(ring_doorbell(requester.qp), 0);
    return next_completion(requester.cq);
}

static inline struct ibv_wc atomic_write(struct ring ring, struct target target, uint64_t value)
{
    struct rxe_send_wqe *request = start_request(ring, WR_ATOMIC_WRITE, target, sizeof value);
    request->wr.wr.rdma.rkey = target.rkey;
    memcpy(request->dma.inline_data, &value, sizeof value);
    return finish_request(ring);
}

static inline struct ibv_wc flush(struct ring ring, struct target target, uint32_t bytes, uint8_t placement,
                                  uint8_t selectivity)
{
    struct flush_fields fields = {target.address, bytes, target.rkey, placement, selectivity};
    memcpy(&start_request(ring, WR_FLUSH, target, bytes)->wr.wr, &fields, sizeof fields);
    return finish_request(ring);
}
