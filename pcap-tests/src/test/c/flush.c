/*
 * flush responder|requester ADDRESS PORT
 *
 * The requester WRITEs a record, FLUSHes it, and commits it with an ATOMIC_WRITE. Then it makes a FLUSH that must be
 * refused. The two meet over TCP, at the responder's IPv4 address.
 */
#include "../../../../rxe-daemon/src/test/c/check.h"

/* This must precede the kernel's headers in rings.h, which define the same types. */
#include <arpa/inet.h>

#include "../../../../rxe-daemon/src/test/c/rings.h"

enum { RECORD_BYTES = 3000, PATTERN = 7, COMMIT_OFFSET = 4096, REGION_BYTES = 8192 };

static const uint64_t COMMIT = 0x0102030405060708;
static const struct shape SHAPE = {.more_access = ACCESS_FLUSH_GLOBAL};

static void respond(int listener, const struct sockaddr_in *address)
{
    CHECK(bind(listener, (const struct sockaddr *) address, sizeof *address) == 0 && listen(listener, 1) == 0);
    int line = accept(listener, NULL, NULL);
    responder = open_shaped(SHAPE);
    connect_over(line, &responder);
    struct target region =
        target_in(register_memory(responder.pd, responder.buffer, REGION_BYTES, FULL_ACCESS | ACCESS_FLUSH_GLOBAL), 0);
    tell(line, &region, sizeof region);
    hear_ready(line);
    CHECK(holds(responder.buffer, RECORD_BYTES, PATTERN));
    CHECK_EQUAL(*(uint64_t *) (responder.buffer + COMMIT_OFFSET), COMMIT);
}

static void expect_success(struct ibv_wc completion, int opcode)
{
    CHECK_EQUAL(completion.status, IBV_WC_SUCCESS);
    CHECK_EQUAL(completion.opcode, opcode);
}

static void request(int line, const struct sockaddr_in *address)
{
    struct target region;
    CHECK(connect(line, (const struct sockaddr *) address, sizeof *address) == 0);
    requester = open_shaped(SHAPE);
    struct ring ring = newest_ring();
    connect_over(line, &requester);
    hear(line, &region, sizeof region);

    CHECK_EQUAL(write_pattern(&requester, region, RECORD_BYTES, PATTERN), IBV_WC_SUCCESS);
    expect_success(flush(ring, region, RECORD_BYTES, FLUSH_GLOBAL, FLUSH_RANGE), WC_FLUSH);
    expect_success(atomic_write(ring, (struct target) {region.address + COMMIT_OFFSET, region.rkey}, COMMIT),
                   WC_ATOMIC_WRITE);
    expect_success(flush(ring, region, RECORD_BYTES, FLUSH_GLOBAL, FLUSH_REGION), WC_FLUSH);
    /* The same memory, under a key without the right to FLUSH. */
    CHECK_EQUAL(flush(ring, requester.peer.buffer, RECORD_BYTES, FLUSH_GLOBAL, FLUSH_RANGE).status,
                IBV_WC_REM_ACCESS_ERR);
    tell_ready(line);
}

int main(int count, char **arguments)
{
    CHECK_EQUAL(count, 4);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(parse_number(arguments[3]))};
    CHECK(inet_pton(AF_INET, arguments[2], &address.sin_addr) == 1);
    (strcmp(arguments[1], "responder") == 0 ? respond : request)(socket(AF_INET, SOCK_STREAM, 0), &address);
    return 0;
}
