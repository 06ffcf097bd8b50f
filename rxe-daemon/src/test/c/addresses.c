/* Which binds clash, and with which errno. Linux treats a loopback address as it does the wildcard. */
#include "cm.h"
#include "scenario.h"

#include <sys/resource.h>

static struct rdma_cm_id *id_with(int option, int value)
{
    struct rdma_cm_id *id = plain_id();
    CHECK(rdma_set_option(id, RDMA_OPTION_ID, option, &value, sizeof value) == 0);
    return id;
}

static in_port_t bind_to_free_port(struct rdma_cm_id *id, const char *host)
{
    CHECK_EQUAL(try_bind(id, host, 0), 0);
    CHECK(rdma_get_src_port(id));
    return rdma_get_src_port(id);
}

SCENARIO(a_bind_to_loopback_or_the_wildcard_picks_no_device)
{
    const char *hosts[] = {"127.0.0.1", "127.1.2.3", "::1", "0.0.0.0", "::"};
    for (int i = 0; i < LENGTH(hosts); i++) {
        struct rdma_cm_id *id = plain_id();
        union address bound = address_of(hosts[i], bind_to_free_port(id, hosts[i]));
        CHECK(!id->verbs && memcmp(rdma_get_local_addr(id), &bound.v6, sizeof bound.v6) == 0);
        CHECK(rdma_listen(id, 1) == 0 && !id->verbs);
    }
}

/* To Linux a loopback address is a wildcard. To the daemon it is an address like any other. */
SCENARIO(clashes_with_the_wildcard_give_eaddrnotavail)
{
    const char *hosts[] = {"127.0.0.1", "127.0.0.2", "0.0.0.0", "::"};
    for (int first = 0; first < LENGTH(hosts); first++) {
        for (int second = 0; second < LENGTH(hosts); second++) {
            in_port_t port = bind_to_free_port(plain_id(), hosts[first]);
            int on_daemon = first >= 2 || second >= 2 ? EADDRNOTAVAIL : first == second ? EADDRINUSE : 0;
            CHECK_EQUAL(try_bind(plain_id(), hosts[second], port), linux_or_daemon(EADDRNOTAVAIL, on_daemon));
        }
    }
}

SCENARIO(afonly_lets_both_families_listen_on_one_port)
{
    struct rdma_cm_id *v4 = listen_with(id_with(RDMA_OPTION_ID_AFONLY, 1), "0.0.0.0", 0);
    listen_with(id_with(RDMA_OPTION_ID_AFONLY, 1), "::", rdma_get_src_port(v4));
    connect_through(v4);
}

SCENARIO(an_ipv4_id_is_afonly_unless_told_otherwise)
{
    in_port_t port = bind_to_free_port(plain_id(), "0.0.0.0");
    CHECK_EQUAL(try_bind(id_with(RDMA_OPTION_ID_AFONLY, 1), "::", port), 0);
    port = bind_to_free_port(id_with(RDMA_OPTION_ID_AFONLY, 0), "0.0.0.0");
    CHECK_EQUAL(try_bind(id_with(RDMA_OPTION_ID_AFONLY, 1), "::", port), EADDRNOTAVAIL);
}

SCENARIO(the_ipv6_wildcard_takes_ipv4_requests_unless_it_is_afonly)
{
    struct connection connection = connect_through(listen_with(plain_id(), "::", 0));
    CHECK_EQUAL(rdma_get_peer_addr(connection.server)->sa_family, AF_INET);

    struct rdma_cm_id *v6 = listen_with(id_with(RDMA_OPTION_ID_AFONLY, 1), "::", 0);
    struct rdma_cm_id *client = start_connecting(new_client(rdma_get_src_port(v6)));
    CHECK_EQUAL(expect(client->channel, RDMA_CM_EVENT_REJECTED).cm.status,
                linux_or_daemon(CONSUMER_REJECT, NO_LISTENER));
}

SCENARIO(reuseaddr_shares_a_port_among_ids_that_do_not_listen)
{
    struct rdma_cm_id *first = id_with(RDMA_OPTION_ID_REUSEADDR, 1), *second = id_with(RDMA_OPTION_ID_REUSEADDR, 1);
    in_port_t port = bind_to_free_port(first, "0.0.0.0");
    CHECK_EQUAL(try_bind(second, "0.0.0.0", port), 0);
    CHECK_EQUAL(try_bind(plain_id(), "0.0.0.0", port), EADDRNOTAVAIL);
    CHECK_FAILS(rdma_listen(first, 1), -1, EADDRNOTAVAIL);

    CHECK(rdma_destroy_id(second) == 0 && rdma_listen(first, 1) == 0);
    CHECK_EQUAL(try_bind(id_with(RDMA_OPTION_ID_REUSEADDR, 1), "0.0.0.0", port), EADDRNOTAVAIL);
}

SCENARIO(options_are_refused_when_it_is_too_late)
{
    struct rdma_cm_id *id = plain_id();
    int on = 1, off = 0;
    CHECK_FAILS(rdma_set_option(id, RDMA_OPTION_ID, RDMA_OPTION_ID_AFONLY, &on, 1), -1, EINVAL);
    CHECK_FAILS(rdma_set_option(id, RDMA_OPTION_ID, 99, &on, sizeof on), -1, ENOSYS);
    bind_to_free_port(id, "0.0.0.0");
    CHECK(rdma_set_option(id, RDMA_OPTION_ID, RDMA_OPTION_ID_AFONLY, &on, sizeof on) == 0);
    CHECK_FAILS(rdma_set_option(id, RDMA_OPTION_ID, RDMA_OPTION_ID_REUSEADDR, &off, sizeof off), -1, EINVAL);
    CHECK(rdma_listen(id, 1) == 0);
    CHECK_FAILS(rdma_set_option(id, RDMA_OPTION_ID, RDMA_OPTION_ID_AFONLY, &on, sizeof on), -1, EINVAL);
    CHECK_FAILS(rdma_set_option(id, RDMA_OPTION_ID, RDMA_OPTION_ID_REUSEADDR, &on, sizeof on), -1, EINVAL);
}

SCENARIO(each_port_space_has_ports_of_its_own)
{
    struct rdma_cm_id *listener = new_listener();
    struct rdma_cm_id *datagram = new_id(new_channel(), RDMA_PS_UDP);
    listen_with(datagram, test_address(), rdma_get_src_port(listener));
    connect_through(listener);
}

SCENARIO(an_id_is_bound_once)
{
    struct rdma_cm_id *id = plain_id();
    bind_to_free_port(id, test_address());
    CHECK_EQUAL(try_bind(id, test_address(), 0), EINVAL);
}

SCENARIO(an_id_can_bind_after_a_clash)
{
    struct rdma_cm_id *id = plain_id();
    CHECK_EQUAL(try_bind(id, "0.0.0.0", bind_to_free_port(plain_id(), "0.0.0.0")), EADDRNOTAVAIL);
    connect_through(listen_with(id, test_address(), 0));
}

SCENARIO(a_bind_to_another_hosts_address_gives_eaddrnotavail)
{
    CHECK_EQUAL(try_bind(plain_id(), "203.0.113.77", 0), EADDRNOTAVAIL);
}

SCENARIO(an_unbound_id_listens_on_the_wildcard)
{
    struct rdma_cm_id *id = plain_id();
    CHECK(rdma_listen(id, 1) == 0 && rdma_get_src_port(id) && !id->verbs);
    connect_through(id);
}

SCENARIO(an_accepted_id_holds_no_port)
{
    struct connection connection = connect_through(new_listener());
    in_port_t port = rdma_get_src_port(connection.listener);
    CHECK(rdma_destroy_id(connection.listener) == 0);
    CHECK_EQUAL(try_bind(plain_id(), test_address(), port), 0);
    check_data_flows(connection.client->qp, connection.server->qp);
}

SCENARIO(bound_ids_take_no_descriptors)
{
    static bool is_taken[UINT16_MAX + 1];
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit) {1024, 1024}) == 0);
    struct rdma_event_channel *channel = new_channel();
    for (int i = 0; i < 2000; i++) {
        in_port_t port = bind_to_free_port(new_id(channel, RDMA_PS_TCP), test_address());
        CHECK(!is_taken[port]);
        is_taken[port] = true;
    }
}
