/*
 * What needs a device on a real interface: TEST_ADDRESS must not be loopback. The interface needs a second address,
 * of either family, that is not link-local.
 */
#include "cm.h"
#include "scenario.h"

#include <ifaddrs.h>
#include <netdb.h>

static const char *host_of(const struct ifaddrs *entry)
{
    static char host[NI_MAXHOST];
    bool is_ip = entry->ifa_addr
        && getnameinfo(entry->ifa_addr, sizeof(union address), host, sizeof host, NULL, 0, NI_NUMERICHOST) == 0;
    return is_ip ? host : "";
}

static const char *second_address(void)
{
    struct ifaddrs *entries;
    const char *interface = "";
    CHECK(getifaddrs(&entries) == 0);
    for (struct ifaddrs *entry = entries; entry; entry = entry->ifa_next)
        if (strcmp(host_of(entry), test_address()) == 0)
            interface = entry->ifa_name;
    for (struct ifaddrs *entry = entries; entry; entry = entry->ifa_next) {
        const char *host = host_of(entry);
        if (strcmp(entry->ifa_name, interface) == 0 && *host && strcmp(host, test_address()) != 0 && !strchr(host, '%'))
            return host;
    }
    fail(__FILE__, __LINE__, "having a second address");
}

static bool is_own_gid(struct rdma_cm_id *id, union ibv_gid gid)
{
    union ibv_gid own = own_gid(id->verbs);
    return memcmp(own.raw, gid.raw, sizeof gid.raw) == 0;
}

SCENARIO(a_bind_to_a_real_address_picks_its_device_and_gid)
{
    struct rdma_cm_id *id = plain_id();
    CHECK_EQUAL(try_bind(id, test_address(), 0), 0);
    CHECK(id->verbs && id->port_num == PORT && is_own_gid(id, id->route.addr.addr.ibaddr.sgid));
}

SCENARIO(gid_0_is_link_local_and_holds_the_guid)
{
    struct ibv_context *context = open_device();
    union ibv_gid gid;
    CHECK(ibv_query_gid(context, PORT, 0, &gid) == 0);
    CHECK(be64toh(gid.global.subnet_prefix) == 0xfe80000000000000);
    CHECK(gid.global.interface_id == ibv_get_device_guid(context->device));
}

SCENARIO(a_clash_on_one_real_address_gives_eaddrinuse)
{
    CHECK_EQUAL(try_bind(plain_id(), test_address(), rdma_get_src_port(new_listener())), EADDRINUSE);
}

SCENARIO(a_clash_with_the_wildcard_gives_eaddrnotavail)
{
    const char *hosts[] = {"0.0.0.0", "127.0.0.1", "::"};
    for (int i = 0; i < LENGTH(hosts); i++) {
        long error = i == 1 ? linux_or_daemon(EADDRNOTAVAIL, 0) : EADDRNOTAVAIL;
        CHECK_EQUAL(try_bind(plain_id(), hosts[i], rdma_get_src_port(new_listener())), error);
        in_port_t port = rdma_get_src_port(listen_with(plain_id(), hosts[i], 0));
        CHECK_EQUAL(try_bind(plain_id(), test_address(), port), error);
    }
}

SCENARIO(reuseaddr_on_a_real_address_gives_eaddrinuse_at_listen)
{
    struct rdma_cm_id *ids[] = {plain_id(), plain_id()};
    for (int i = 0, on = 1; i < LENGTH(ids); i++) {
        CHECK(rdma_set_option(ids[i], RDMA_OPTION_ID, RDMA_OPTION_ID_REUSEADDR, &on, sizeof on) == 0);
        CHECK_EQUAL(try_bind(ids[i], test_address(), rdma_get_src_port(ids[0])), 0);
    }
    CHECK_FAILS(rdma_listen(ids[0], 1), -1, EADDRINUSE);
}

SCENARIO(two_addresses_share_a_port_and_each_gets_its_own_requests)
{
    const char *other_host = second_address();
    struct rdma_cm_id *first = new_listener();
    in_port_t port = rdma_get_src_port(first);
    struct rdma_cm_id *second = listen_with(plain_id(), other_host, port);
    struct connection connection = establish(second, resolve_with(plain_id(), other_host, port));
    check_data_flows(connection.client->qp, connection.server->qp);
    connect_through(first);
}

SCENARIO(a_listener_on_one_address_takes_no_request_for_another)
{
    in_port_t port = rdma_get_src_port(new_listener());
    struct rdma_cm_id *client = start_connecting(resolve_with(plain_id(), second_address(), port));
    CHECK_EQUAL(expect(client->channel, RDMA_CM_EVENT_REJECTED).cm.status,
                linux_or_daemon(CONSUMER_REJECT, NO_LISTENER));
}

SCENARIO(a_route_holds_the_gids_of_its_addresses_and_the_ports_mtu)
{
    struct ibv_port_attr port;
    struct rdma_cm_id *client = new_client(htons(1));
    struct ibv_sa_path_rec *path = client->route.path_rec;
    CHECK(client->route.num_paths == 1 && ibv_query_port(client->verbs, PORT, &port) == 0);
    CHECK(is_own_gid(client, client->route.addr.addr.ibaddr.sgid)
          && is_own_gid(client, client->route.addr.addr.ibaddr.dgid));
    CHECK(is_own_gid(client, path->sgid) && is_own_gid(client, path->dgid));
    CHECK_EQUAL(path->mtu, port.active_mtu);
    CHECK_EQUAL(path->mtu_selector, 2);
    CHECK_EQUAL(path->packet_life_time, 16);
    CHECK_EQUAL(path->pkey, 0xffff);
    CHECK(path->reversible);
}
