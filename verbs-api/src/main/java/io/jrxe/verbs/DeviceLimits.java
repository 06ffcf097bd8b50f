package io.jrxe.verbs;

/** The most that a device allows. Asking for more is refused at once. */
public interface DeviceLimits {
    /** Returns the most queue pairs. */
    int maxQps();

    /** Returns the most completion queues. */
    int maxCqs();

    /** Returns the most protection domains. */
    int maxPds();

    /** Returns the most memory regions. */
    int maxRegions();

    /** Returns the most memory windows. */
    int maxWindows();

    /** Returns the most shared receive queues. */
    int maxSrqs();

    /** Returns the most address handles. */
    int maxAddressHandles();

    /** Returns the most requests in a send, receive or shared receive queue. */
    int maxQueueDepth();

    /** Returns the most completions in a completion queue. */
    int maxCqCapacity();

    /** Returns the most scatter/gather entries in a request. */
    int maxEntries();

    /** Returns the most inline data in a request. */
    int maxInlineBytes();

    /** Returns the most READs and atomics outstanding on a queue pair, in each direction. */
    int maxReadDepth();

    /** Returns the longest message. */
    long maxMessageBytes();

    /** Returns the most multicast groups. */
    int maxMulticastGroups();

    /** Returns the most queue pairs attached to one multicast group. */
    int maxQpsPerGroup();

    /** Returns the most entries in the GID table. */
    int maxGids();
}
