package io.jrxe.verbs;

/** The limits of a device, as in {@code struct ibv_device_attr}. A call that would exceed one fails at once. */
public interface DeviceLimits {
    /** Returns the maximum number of queue pairs. */
    int maxQps();

    /** Returns the maximum number of completion queues. */
    int maxCqs();

    /** Returns the maximum number of protection domains. */
    int maxPds();

    /** Returns the maximum number of memory regions. */
    int maxRegions();

    /** Returns the maximum number of memory windows. */
    int maxWindows();

    /** Returns the maximum number of shared receive queues. */
    int maxSrqs();

    /** Returns the maximum number of address handles. */
    int maxAddressHandles();

    /** Returns the maximum number of requests in a send, receive or shared receive queue. */
    int maxQueueDepth();

    /** Returns the maximum number of completions in a completion queue. */
    int maxCqCapacity();

    /** Returns the maximum number of scatter/gather entries in a request. */
    int maxEntries();

    /** Returns the maximum length of a request's inline data. */
    int maxInlineBytes();

    /** Returns the maximum number of READs and atomics outstanding on a queue pair, in each direction. */
    int maxReadDepth();

    /** Returns the maximum length of a message. */
    long maxMessageBytes();

    /** Returns the maximum number of multicast groups. */
    int maxMulticastGroups();

    /** Returns the maximum number of queue pairs attached to one multicast group. */
    int maxQpsPerGroup();

    /** Returns the maximum number of entries in the GID table. */
    int maxGids();
}
