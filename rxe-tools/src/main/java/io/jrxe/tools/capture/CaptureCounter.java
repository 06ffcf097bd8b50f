package io.jrxe.tools.capture;

/** What a capture holds besides its story, counted. */
public enum CaptureCounter {
    FRAMES,
    /** After merged datagrams are split, and without copies. */
    ROCE_PACKETS,
    /** Frames of any other kind, those below included. */
    OTHER_FRAMES,
    ROCE_V1_FRAMES,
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
    /** What the capturing host could not keep up with, by its own account. */
    DROPPED_BY_CAPTURE
}
