package io.jrxe.observe;

/** Each way in which a device drops a packet: its counter, and its cause and remedy as a format. */
public enum Drop {
    TRUNCATED(
            Counter.DROP_MALFORMED,
            "It is shorter than its opcode's headers, its pad and the ICRC. Check the sender's UDP length, and that it"
                    + " appends the ICRC."),
    UNKNOWN_VERSION(Counter.DROP_MALFORMED, "The version in its BTH, the low four bits of byte 1, must be 0."),
    BAD_LENGTH(
            Counter.DROP_MALFORMED,
            "Its payload must be at most 4096 bytes, and padded to a multiple of 4. Check the sender's pad count."),
    UNKNOWN_OPCODE(
            Counter.DROP_UNKNOWN_OPCODE,
            "Its opcode, 0x%02x, is not one of RC, UC or UD. Check that the BTH follows the UDP header directly."),
    BAD_ICRC(Counter.DROP_BAD_ICRC, "Its ICRC is wrong. %s"),
    CLEAR_DF(
            Counter.DROP_CLEAR_DF,
            "Its IPv4 header has Don't Fragment clear, which RoCEv2 forbids. Have the sender set that flag, or set"
                    + " JRXE_ACCEPT_CLEAR_DF=on here."),
    BAD_PKEY(Counter.DROP_BAD_PKEY, "Its P_Key is 0x%04x, and this device has only the default one. Send 0xffff."),
    UNKNOWN_QP(
            Counter.DROP_UNKNOWN_QP,
            "It is for QP 0x%06x, which this device never had. Check the sender's destination QPN and GID."),
    CLOSED_QP(Counter.DROP_UNKNOWN_QP, true, "That QP has been closed. This is normal just after a disconnect."),
    BAD_MULTICAST_QP(Counter.DROP_UNKNOWN_QP, "It is for a group, and must be sent to QP 0xffffff."),
    NO_GROUP_MEMBER(Counter.DROP_UNKNOWN_QP, true, "No QP is attached to its group. Attach one to receive it."),
    PORT_DOWN(Counter.DROP_PORT_DOWN, true, "The fault plan holds the port down. Add port=up to end that."),

    CM_WRONG_TRANSPORT(Counter.DROP_WRONG_TRANSPORT, "QP 1 takes only UD SENDs. Check the sender's destination QPN."),
    CM_BAD_QKEY(Counter.DROP_BAD_QKEY, "Its Q_Key is 0x%x. A CM message must have 0x80010000."),
    CM_MALFORMED(
            Counter.DROP_CM_MALFORMED,
            "It is not a CM message of 256 bytes that this device can read and answer. Check its MAD header."),
    CM_UNEXPECTED(
            Counter.DROP_CM_UNEXPECTED,
            true,
            "No connection expects this %s. That is normal for a late or repeated message."),
    CM_BACKLOG(
            Counter.DROP_CM_BACKLOG,
            "The listener's backlog is full, so its sender has to try again. Accept sooner, or raise the backlog."),
    CM_FLOOD(Counter.DROP_CM_BACKLOG, "Too many replies wait to be sent, so its sender has to try again."),

    WRONG_TRANSPORT(Counter.DROP_WRONG_TRANSPORT, "That QP is %s. Use one QP type on both sides."),
    NOT_READY(
            Counter.DROP_WRONG_STATE,
            "That QP is in %s. Requests need RTR and responses need RTS, so move it there before the peer sends."),
    IN_ERROR(Counter.DROP_WRONG_STATE, true, "That QP is in ERR. This is normal just after a disconnect or a failure."),
    BAD_QKEY(
            Counter.DROP_BAD_QKEY,
            "That QP has Q_Key 0x%x, and dropped a datagram with 0x%x. Send the receiver's Q_Key."),
    WRONG_ADDRESS(
            Counter.DROP_WRONG_ADDRESS,
            "That QP expects packets from %s to %s, and dropped one from %s to %s. Check the GIDs on both sides."),
    BEFORE_FIRST_PSN(
            Counter.DROP_STALE_REQUEST,
            "That QP expects PSN %d, and has executed nothing that this could repeat. Check the starting PSNs on both"
                    + " sides."),
    AFTER_FIRST_PSN(
            Counter.DROP_OUT_OF_SEQUENCE,
            "That QP still expects its first PSN, %d, and has sent a NAK. Unless packets were lost, check the starting"
                    + " PSNs on both sides."),
    AFTER_GAP(Counter.DROP_OUT_OF_SEQUENCE, true, "PSN %d is missing before it. The peer will resend both."),
    RESPONSE_AFTER_GAP(
            Counter.DROP_OUT_OF_SEQUENCE, true, "The response to PSN %d is missing before it. It is asked for again."),
    UC_GAP(
            Counter.DROP_OUT_OF_SEQUENCE,
            "An earlier packet of its message is missing, and UC does not resend, so the message is lost. Use RC, or"
                    + " send less at once."),
    STALE_REQUEST(
            Counter.DROP_STALE_REQUEST,
            "That QP expects PSN %d, and this repeats no READ or atomic that it remembers. A READ takes one PSN for"
                    + " each packet of its response, so check how the sender counts."),
    UNEXPECTED_RESPONSE(
            Counter.DROP_UNEXPECTED_RESPONSE,
            "That QP has sent only the PSNs before %d. An ACK must carry its request's PSN, so check that, and the"
                    + " starting PSNs on both sides."),
    RESERVED_SYNDROME(
            Counter.DROP_MALFORMED, "Its AETH has the reserved syndrome 0x%02x. An ACK's is from 0x00 to 0x1f."),
    NO_RECEIVE(
            Counter.DROP_NO_RECEIVE,
            "That QP had no receive posted, and UC and UD do not try again. Post receives before the peer sends."),
    INVALID_REQUEST(Counter.DROP_INVALID_REQUEST, "%s"),
    ACCESS_DENIED(Counter.DROP_ACCESS_DENIED, "%s"),
    RESPONDER_BUSY(
            Counter.DROP_RESPONDER_BUSY,
            "That QP has %d READs and atomics still to answer. The sender must keep within the negotiated depth."),
    FLUSH_RUNNING(Counter.DROP_RESPONDER_BUSY, true, "It came while a FLUSH waited for the disk. It will be resent."),

    SHORT_FRAME(
            Counter.DROP_BAD_FRAME,
            "It ends before its headers or its IP packet do. Check the IP total length, and the length before the"
                    + " frame."),
    OTHER_PROTOCOL(Counter.DROP_BAD_FRAME, "It is %s, and the frame link carries only RoCEv2 over IPv4."),
    UNKNOWN_ETHER_TYPE(
            Counter.DROP_BAD_FRAME,
            "Its EtherType is 0x%04x. A frame must start with the destination MAC address, and have no preamble."),
    BAD_IP_HEADER(Counter.DROP_BAD_FRAME, "Its IP header starts with 0x%02x. RoCEv2 needs 0x45: IPv4 without options."),
    BAD_IP_CHECKSUM(Counter.DROP_BAD_FRAME, "Its IP header checksum is wrong. Expected 0x%04x, actual 0x%04x."),
    FRAGMENT(Counter.DROP_BAD_FRAME, "It is an IP fragment, which RoCEv2 forbids. Lower the sender's path MTU."),
    OTHER_DESTINATION(Counter.DROP_BAD_FRAME, "It is for %s, and this device is %s. Change one of the two addresses."),
    OTHER_PORT(Counter.DROP_BAD_FRAME, "It is for UDP port %d. Responses, like requests, must go to port %d."),
    BAD_UDP_LENGTH(
            Counter.DROP_BAD_FRAME,
            "Its UDP length is %d, but its IP header leaves %d. Both must count the pad and the ICRC."),
    BAD_UDP_CHECKSUM(Counter.DROP_BAD_FRAME, "Its UDP checksum, 0x%04x, is wrong. RoCEv2 lets the sender leave it 0.");

    private final Counter counter;
    private final boolean isRoutine;
    private final String format;

    Drop(Counter counter, String format) {
        this(counter, false, format);
    }

    /** A routine drop also happens on a connection that is set up right, and costs it nothing. */
    Drop(Counter counter, boolean isRoutine, String format) {
        this.counter = counter;
        this.isRoutine = isRoutine;
        this.format = format;
    }

    public Counter counter() {
        return counter;
    }

    /**
     * Describes one such drop.
     *
     * @param what names the packet and its sender
     * @param qpNumber 0 if the packet reached no QP
     * @param details the immutable arguments of this kind's format
     */
    public Incident toIncident(String what, int qpNumber, Object... details) {
        Cause cause = Cause.of("Dropped %s.", what)
                .then(Cause.of(format, details))
                .then(Cause.of("Such drops are counted in %s.", counter.key()));
        return new Incident(isRoutine ? Incident.Kind.ROUTINE_DROP : Incident.Kind.WARNING, qpNumber, 0, cause, this);
    }
}
