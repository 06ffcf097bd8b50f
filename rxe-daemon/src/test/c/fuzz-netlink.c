/* Sends RDMA netlink requests that are nearly right, and reads only some of the answers. */
#include "fuzz.h"

#include <linux/netlink.h>
#include <rdma/rdma_netlink.h>

static const uint16_t ATTRIBUTES[] = {
    RDMA_NLDEV_ATTR_DEV_INDEX, RDMA_NLDEV_ATTR_DEV_NAME,     RDMA_NLDEV_ATTR_PORT_INDEX, RDMA_NLDEV_ATTR_LINK_TYPE,
    RDMA_NLDEV_ATTR_NDEV_NAME, RDMA_NLDEV_ATTR_CHARDEV_TYPE, RDMA_NLDEV_ATTR_STAT_RES,   RDMA_NLDEV_ATTR_RES_LQPN,
};
static const char *const TEXTS[] = {"rxe", "uverbs", "rdma_cm", "..", "a/b", "\xff\xfe", ""};

static size_t put_attribute(uint8_t *at, uint16_t type)
{
    uint32_t number = one_in(4) ? bystander_qps[0] : below(2);
    const char *text = TEXTS[below(LENGTH(TEXTS))];
    bool is_text = type == RDMA_NLDEV_ATTR_DEV_NAME || type == RDMA_NLDEV_ATTR_LINK_TYPE
        || type == RDMA_NLDEV_ATTR_NDEV_NAME || type == RDMA_NLDEV_ATTR_CHARDEV_TYPE;
    size_t bytes = is_text ? strlen(text) + 1 : sizeof number;
    memcpy(at, &(struct nlattr) {.nla_len = NLA_HDRLEN + bytes, .nla_type = type}, NLA_HDRLEN);
    memcpy(at + NLA_HDRLEN, is_text ? (const void *) text : &number, bytes);
    return NLA_HDRLEN + NLA_ALIGN(bytes);
}

static void send_request(int line)
{
    uint32_t words[64] = {0};
    uint8_t *bytes = (uint8_t *) words;
    size_t length = NLMSG_HDRLEN;
    for (int i = 0; i < LENGTH(ATTRIBUTES); i++)
        if (!one_in(3))
            length += put_attribute(bytes + length, ATTRIBUTES[i]);
    struct nlmsghdr header = {.nlmsg_len = length,
                              .nlmsg_type = RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, below(RDMA_NLDEV_NUM_OPS)),
                              .nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | (one_in(2) ? NLM_F_DUMP : 0)};
    memcpy(bytes, &header, sizeof header);
    if (one_in(3))
        mutate_words(bytes, length, 1 + below(3));
    CHECK(send(line, bytes, one_in(10) ? below(length) : length, MSG_DONTWAIT) >= 0 || errno == EAGAIN);
}

static void session(void)
{
    char answer[4096];
    int line = socket(AF_NETLINK, SOCK_RAW, NETLINK_RDMA);
    CHECK(line >= 0);
    for (int step = 0; step < STEPS_PER_SESSION; step++) {
        send_request(line);
        if (step < STEPS_PER_SESSION / 2 && is_readable(line, 1))
            CHECK(recv(line, answer, sizeof answer, MSG_TRUNC) <= (ssize_t) sizeof answer);
    }
}

int main(int count, char **arguments)
{
    return fuzz(count, arguments, session);
}
