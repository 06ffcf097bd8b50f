package io.jrxe.daemon.client;

import io.jrxe.daemon.abi.Shim;

/** What an open file can make the daemon hold. All files together can hold {@link #FILES_AT_THE_LIMIT} times as much. */
public enum Limit {
    PDS("PDs", 32_768),
    CQS("CQs", 32_768),
    QPS("QPs", Shim.JRXE_DOORBELLS),
    SRQS("SRQs", 32_768),
    AHS("address handles", 262_144),
    MRS("MRs", 262_144),
    MWS("memory windows", 65_536),
    COMPLETION_CHANNELS("completion channels", 4096),
    GROUPS("multicast memberships", 1024),
    PERSISTENT_FILES("files registered for persistent FLUSH", 256),
    CM_IDS("CM IDs", 65_536),
    SEND_WQES("copied send requests", 65_536),
    UNREAD_EVENTS("unread events", 262_144),
    NETLINK_MESSAGES("unread netlink messages", 16_384);

    static final int FILES_AT_THE_LIMIT = 4;

    private final String things;
    private final int perFile;

    Limit(String things, int perFile) {
        this.things = things;
        this.perFile = perFile;
    }

    public String things() {
        return things;
    }

    public int perFile() {
        return perFile;
    }
}
