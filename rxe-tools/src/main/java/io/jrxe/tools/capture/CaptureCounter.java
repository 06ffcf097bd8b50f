package io.jrxe.tools.capture;

/** The counters of a capture file. */
public enum CaptureCounter {
    FRAMES,
    /** After merged datagrams are split, and without duplicate frames. */
    ROCE_PACKETS,
    /** Frames of any other kind, those below included. */
    OTHER_FRAMES,
    ROCE_V1_FRAMES,
    /** Frames in a tunnel that could not be opened. */
    TUNNELLED_FRAMES,
    PAUSE_FRAMES,
    ARP_FRAMES,
    UNKNOWN_LINK_FRAMES,
    /** First fragments of RoCEv2 datagrams. */
    FRAGMENTS,
    /** Frames that end before their BTH does. */
    UNREADABLE_FRAMES,
    /** The same packet, recorded again at another interface. */
    DUPLICATE_FRAMES,
    /** Datagrams that held several packets. */
    MERGED_FRAMES,
    /** Such datagrams whose later packets the snap length cut off. */
    MERGED_AND_TRUNCATED_FRAMES,
    /** Packets whose ICRC was not recorded. */
    TRUNCATED_PACKETS,
    /** IPv4 packets without Don't Fragment. */
    CLEAR_DF_PACKETS,
    /** IPv4 packets in a device's own capture, whose IP ID may have been chosen to fit their ICRC. */
    REBUILT_HEADERS,
    /** Frames that the capturing host reports as dropped. */
    DROPPED_BY_CAPTURE
}
