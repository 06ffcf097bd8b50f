/*
 * stress SEED ROUNDS [PROCESSES]
 *
 * Survivors (32 by default) exchange verified WRITEs, READs and SENDs, all to all, for a number of rounds. Meanwhile
 * victims connect to them through librdmacm, move data, and are stopped, continued and killed at random. It fails if
 * any data is wrong, if a connection between survivors fails, or if a survivor never hears of a victim's death.
 */
#include "cm.h"

enum { MAX_SURVIVORS = 64, VICTIMS = 4, HOSTS_PER_VICTIM = 3, MAX_GUESTS = 32, MIN_KILLS = 8, MAX_BYTES = 6000 };

/* A survivor's memory for one peer. The peer is at most one round ahead, so two of what it fills are enough. */
struct area {
    uint8_t outgoing[MAX_BYTES], read_back[MAX_BYTES], written[2][MAX_BYTES], received[2][MAX_BYTES];
};

/* What the processes share. */
struct board {
    struct contact contacts[MAX_SURVIVORS][MAX_SURVIVORS];
    in_port_t ports[MAX_SURVIVORS];
    atomic_long rounds_done;
};

static struct board *board;
static uint64_t seed, victim_seed;
static int rounds, survivors;

/* ---- A survivor ---- */

/* A victim's connection. The survivor WRITEs to the victim and READs it back, once a round. */
struct guest {
    struct rdma_cm_id *id;
    struct target target;
    uint32_t pattern;
    bool is_idle;
};

static int self;
static struct endpoint peers[MAX_SURVIVORS], common;
static struct guest guests[MAX_GUESTS];
static struct area *areas; /* those of the peers, then those of the guests */
static int requests_pending, arrivals[2];

enum kind { REQUEST, READ_BACK, RECEIVE, GUEST_WRITE, GUEST_READ_BACK };

static uint64_t request_id(enum kind kind, int index, int round)
{
    return (uint64_t) round << 16 | index << 8 | kind;
}

static uint32_t pattern_of(int from, int to, int round)
{
    return next_random(&(uint64_t) {seed ^ ((uint64_t) round << 16 | from << 8 | to)});
}

static uint32_t length_of(uint32_t pattern)
{
    return 1 + pattern % MAX_BYTES;
}

static struct ibv_sge own_memory(const void *start, uint32_t bytes)
{
    return (struct ibv_sge) {(uintptr_t) start, bytes, common.mr->lkey};
}

static void post_rdma(const struct endpoint *end, uint64_t id, enum ibv_wr_opcode opcode, struct ibv_sge sge,
                      struct target target)
{
    struct ibv_send_wr request = rdma_request(opcode, &sge, target);
    request.wr_id = id;
    post(end, request);
}

static void expect_message(int peer, int round)
{
    post_receive(&peers[peer], request_id(RECEIVE, peer, round),
                 own_memory(areas[peer].received[round % 2], MAX_BYTES));
}

static void start_round_with_peer(int peer, int round)
{
    uint32_t pattern = pattern_of(self, peer, round), bytes = length_of(pattern);
    struct area *area = &areas[peer];
    struct target target = peers[peer].peer.buffer;
    target.address += offsetof(struct area, written) + (size_t) (round % 2) * MAX_BYTES;
    fill(area->outgoing, bytes, pattern);
    post_rdma(&peers[peer], REQUEST, IBV_WR_RDMA_WRITE, own_memory(area->outgoing, bytes), target);
    post_rdma(&peers[peer], request_id(READ_BACK, peer, round), IBV_WR_RDMA_READ, own_memory(area->read_back, bytes),
              target);
    post_send(&peers[peer], REQUEST, own_memory(area->outgoing, bytes));
    requests_pending += 3;
}

static void start_round_with_guest(int index, int round)
{
    struct guest *guest = &guests[index];
    struct area *area = &areas[survivors + index];
    struct endpoint end = {.qp = guest->id->qp};
    guest->is_idle = false;
    guest->pattern = pattern_of(self, survivors + index, round);
    uint32_t bytes = length_of(guest->pattern);
    fill(area->outgoing, bytes, guest->pattern);
    post_rdma(&end, GUEST_WRITE, IBV_WR_RDMA_WRITE, own_memory(area->outgoing, bytes), guest->target);
    post_rdma(&end, request_id(GUEST_READ_BACK, index, round), IBV_WR_RDMA_READ, own_memory(area->read_back, bytes),
              guest->target);
}

static void on_guest_read_back(int index, const struct ibv_wc *completion)
{
    struct guest *guest = &guests[index];
    if (completion->status != IBV_WC_SUCCESS || !guest->id || guest->id->qp->qp_num != completion->qp_num)
        return;
    CHECK(holds(areas[survivors + index].read_back, length_of(guest->pattern), guest->pattern));
    guest->is_idle = true;
}

static void on_completion(const struct ibv_wc *completion)
{
    enum kind kind = completion->wr_id & 0xff;
    int index = (uint8_t) (completion->wr_id >> 8), round = (int) (completion->wr_id >> 16);
    if (kind == GUEST_READ_BACK)
        on_guest_read_back(index, completion);
    if (kind == GUEST_READ_BACK || kind == GUEST_WRITE)
        return;

    CHECK_EQUAL(completion->status, IBV_WC_SUCCESS);
    uint32_t pattern = kind == RECEIVE ? pattern_of(index, self, round) : pattern_of(self, index, round);
    if (kind == RECEIVE) {
        CHECK_EQUAL(completion->byte_len, length_of(pattern));
        CHECK(holds(areas[index].received[round % 2], length_of(pattern), pattern));
        CHECK(holds(areas[index].written[round % 2], length_of(pattern), pattern));
        expect_message(index, round + 2);
        arrivals[round % 2]++;
    } else {
        CHECK(kind == REQUEST || holds(areas[index].read_back, length_of(pattern), pattern));
        requests_pending--;
    }
}

static void dismiss(struct guest *guest)
{
    rdma_destroy_qp(guest->id);
    CHECK(rdma_destroy_id(guest->id) == 0);
    *guest = (struct guest) {0};
}

static void admit(const struct event *request)
{
    int index = 0;
    while (index < MAX_GUESTS && guests[index].id)
        index++;
    if (index == MAX_GUESTS) {
        CHECK(rdma_destroy_id(request->cm.id) == 0);
        return;
    }
    struct guest *guest = &guests[index];
    guest->id = request->cm.id;
    guest->id->context = guest;
    memcpy(&guest->target, request->data, sizeof guest->target);

    struct target offered = {(uintptr_t) areas[survivors + index].written, common.mr->rkey};
    struct rdma_conn_param parameters = usual_parameters();
    parameters.private_data = &offered;
    parameters.private_data_len = sizeof offered;
    struct ibv_qp_init_attr init = {
        .send_cq = common.cq, .recv_cq = common.cq, .cap = {2, 1, 1, 1, 0}, .qp_type = IBV_QPT_RC};
    /* Either call fails if the victim is dead by now. */
    if (rdma_create_qp(guest->id, common.pd, &init) != 0 || rdma_accept(guest->id, &parameters) != 0)
        dismiss(guest);
}

static void on_cm_event(struct event event)
{
    if (event.cm.event == RDMA_CM_EVENT_CONNECT_REQUEST)
        admit(&event);
    else if (event.cm.event == RDMA_CM_EVENT_ESTABLISHED)
        ((struct guest *) event.cm.id->context)->is_idle = true;
    else
        dismiss(event.cm.id->context);
}

/* Sleeps until something happens, and handles it. Returns whether the line, which may be -1, is readable. */
static bool serve(struct rdma_event_channel *channel, int line)
{
    struct pollfd sources[] = {{common.channel->fd, POLLIN, 0}, {channel->fd, POLLIN, 0}, {line, POLLIN, 0}};
    CHECK(poll(sources, LENGTH(sources), 2 * PATIENCE_MILLIS) > 0);
    if (sources[0].revents) {
        take_cq_event(common.channel);
        CHECK(ibv_req_notify_cq(common.cq, 0) == 0);
        for (struct ibv_wc completion; ibv_poll_cq(common.cq, 1, &completion) == 1;)
            on_completion(&completion);
    }
    if (sources[1].revents)
        on_cm_event(next_event(channel));
    return sources[2].revents;
}

static void connect_to_peers(int line)
{
    size_t bytes = (survivors + MAX_GUESTS) * sizeof *areas;
    struct ibv_context **contexts = rdma_get_devices(NULL);
    CHECK(contexts && contexts[0]);
    common = (struct endpoint) {.shape = {.type = IBV_QPT_RC, .depth = 4, .sges = 1}, .context = contexts[0]};
    CHECK((common.pd = ibv_alloc_pd(common.context)) && (common.channel = ibv_create_comp_channel(common.context)));
    CHECK((common.cq = ibv_create_cq(common.context, 1024, NULL, common.channel, 0))
          && ibv_req_notify_cq(common.cq, 0) == 0);
    common.mr = register_memory(common.pd, areas = map_private(bytes), bytes, FULL_ACCESS);

    for (int peer = 0; peer < survivors; peer++) {
        peers[peer] = common;
        create_qp(&peers[peer]);
        expect_message(peer, 0);
        expect_message(peer, 1);
        board->contacts[self][peer] = contact_of(&peers[peer]);
        board->contacts[self][peer].buffer.address = (uintptr_t) &areas[peer];
    }
    meet(line);
    for (int peer = 0; peer < survivors; peer++)
        connect_to(&peers[peer], board->contacts[peer][self]);
    meet(line);
}

static bool has_guests(void)
{
    for (int i = 0; i < MAX_GUESTS; i++)
        if (guests[i].id)
            return true;
    return false;
}

static void survive(int line)
{
    struct rdma_cm_id *listener = new_listener();
    board->ports[self] = rdma_get_src_port(listener);
    connect_to_peers(line);
    for (int round = 0; round < rounds; round++) {
        for (int peer = 0; peer < survivors; peer++)
            start_round_with_peer(peer, round);
        for (int i = 0; i < MAX_GUESTS; i++)
            if (guests[i].is_idle)
                start_round_with_guest(i, round);
        for (int64_t deadline = now_millis() + 2 * PATIENCE_MILLIS; requests_pending || arrivals[round % 2] < survivors;
             serve(listener->channel, -1))
            CHECK(now_millis() < deadline);
        arrivals[round % 2] = 0;
        board->rounds_done++;
    }
    /* The line becomes readable when every survivor is done and every victim is dead. */
    while (!serve(listener->channel, line))
        continue;
    hear_ready(line);
    while (has_guests())
        serve(listener->channel, -1);
}

/* ---- A victim ---- */

/* Returns an endpoint with no queue pair if the survivor has no room. */
static struct endpoint visit(int survivor)
{
    struct rdma_cm_id *id = new_client(board->ports[survivor]);
    struct endpoint end = {.buffer = map_private(3 * MAX_BYTES), .channel = ibv_create_comp_channel(id->verbs)};
    CHECK(end.channel && (end.cq = ibv_create_cq(id->verbs, 4, NULL, end.channel, 0)));
    struct ibv_qp_init_attr init = {
        .send_cq = end.cq, .recv_cq = end.cq, .cap = {2, 1, 1, 1, 0}, .qp_type = IBV_QPT_RC};
    CHECK(rdma_create_qp(id, NULL, &init) == 0);
    end.mr = register_memory(id->pd, end.buffer, 3 * MAX_BYTES, FULL_ACCESS);

    struct target offered = target_in(end.mr, 2 * MAX_BYTES);
    struct rdma_conn_param parameters = usual_parameters();
    parameters.private_data = &offered;
    parameters.private_data_len = sizeof offered;
    CHECK(rdma_connect(id, &parameters) == 0);
    struct event answer = next_event(id->channel);
    memcpy(&end.peer.buffer, answer.data, sizeof end.peer.buffer);
    end.qp = answer.cm.event == RDMA_CM_EVENT_ESTABLISHED ? id->qp : NULL;
    return end;
}

static void trade_with(const struct endpoint *host, uint32_t pattern)
{
    uint32_t bytes = length_of(pattern);
    fill(host->buffer, bytes, pattern);
    post_rdma(host, 0, IBV_WR_RDMA_WRITE, sge_in(host->mr, 0, bytes), host->peer.buffer);
    post_rdma(host, 0, IBV_WR_RDMA_READ, sge_in(host->mr, MAX_BYTES, bytes), host->peer.buffer);
    CHECK_EQUAL(sleep_for_completion(host->cq).status, IBV_WC_SUCCESS);
    CHECK_EQUAL(sleep_for_completion(host->cq).status, IBV_WC_SUCCESS);
    CHECK(holds(host->buffer + MAX_BYTES, bytes, pattern));
}

static void be_victim(int line)
{
    struct endpoint hosts[HOSTS_PER_VICTIM];
    for (int i = 0; i < HOSTS_PER_VICTIM; i++)
        hosts[i] = visit((int) (next_random(&victim_seed) % survivors));
    tell_ready(line);
    for (int i = 0; i < 100000; i++)
        if (hosts[i % HOSTS_PER_VICTIM].qp)
            trade_with(&hosts[i % HOSTS_PER_VICTIM], next_random(&victim_seed));
    wait_to_be_killed();
}

/* ---- The supervisor ---- */

static struct child spawn_victim(uint64_t *random)
{
    victim_seed = next_random(random);
    return spawn(be_victim);
}

static void harass_victims(const struct pollfd *survivor_lines)
{
    uint64_t random = seed;
    struct child victims[VICTIMS];
    for (int i = 0; i < VICTIMS; i++)
        victims[i] = spawn_victim(&random);

    /* This ends, as a survivor that is stuck exits, which makes its line readable. */
    for (int kills = 0; board->rounds_done < (long) survivors * rounds || kills < MIN_KILLS;) {
        CHECK(poll((struct pollfd *) survivor_lines, survivors, (int) (next_random(&random) % 30)) == 0);
        struct child *victim = &victims[next_random(&random) % VICTIMS];
        uint64_t action = next_random(&random) % 6;
        CHECK(kill(victim->pid, action < 2 ? SIGSTOP : SIGCONT) == 0);
        if (action == 2) /* however slow the machine, some die with their connections up */
            hear_ready(victim->line);
        if (action == 1 || action == 2 || action == 3) {
            kill_child(*victim, SIGKILL);
            *victim = spawn_victim(&random);
            kills++;
        }
    }
    for (int i = 0; i < VICTIMS; i++)
        kill_child(victims[i], SIGKILL);
}

static void release_together(const struct child *children)
{
    for (int i = 0; i < survivors; i++)
        hear_ready(children[i].line);
    for (int i = 0; i < survivors; i++)
        tell_ready(children[i].line);
}

int main(int count, char **arguments)
{
    if (count != 3 && count != 4) {
        fputs("Usage: stress SEED ROUNDS [PROCESSES]\n", stderr);
        return 2;
    }
    seed = parse_number(arguments[1]);
    rounds = (int) parse_number(arguments[2]);
    survivors = count == 4 ? (int) parse_number(arguments[3]) : 32;
    CHECK(survivors >= 1 && survivors <= MAX_SURVIVORS);
    board = map_shared(sizeof *board);

    struct child children[MAX_SURVIVORS] = {0};
    struct pollfd lines[MAX_SURVIVORS];
    for (self = 0; self < survivors; self++) {
        children[self] = spawn(survive);
        lines[self] = (struct pollfd) {children[self].line, POLLIN, 0};
    }
    release_together(children); /* they know each other */
    release_together(children); /* they are connected */
    harass_victims(lines);
    for (int i = 0; i < survivors; i++)
        tell_ready(children[i].line);
    for (int i = 0; i < survivors; i++)
        join(children[i]);
    return 0;
}
