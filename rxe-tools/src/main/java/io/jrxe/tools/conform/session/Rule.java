package io.jrxe.tools.conform.session;

import java.util.Locale;

/** What the RC transport requires of a device. Reports name a rule in lower case, with hyphens. */
public enum Rule {
    ICRC("Every packet carries the ICRC of its own IP header, UDP header and transport bytes."),
    HEADERS(
            "Every packet is RC, has just its opcode's headers and payload, version 0, the default P_Key and Don't Fragment, and is padded to 4 bytes."),
    ADDRESSING("Every packet goes from the connection's address to the peer's QP number."),

    ACKNOWLEDGE("A responder acknowledges each request that asks for it, with that request's PSN or a later one's."),
    DUPLICATE_ACK("A responder acknowledges a duplicate SEND or WRITE again, and its expected PSN stays as it is."),
    EXECUTE_ONCE("A responder does not execute a duplicate SEND or WRITE."),
    GAP_NAK("A responder answers a request ahead of its expected PSN with a sequence NAK for the expected PSN."),
    ONE_NAK("A responder sends one sequence NAK for each gap."),
    IN_ORDER("A responder executes no request before all the earlier ones."),
    READ_RESPONSE("A READ is answered with its bytes in packets of the path MTU, and takes one PSN for each packet."),
    READ_REPLAY("A responder answers a duplicate READ again, from the address and PSN that the duplicate names."),
    ATOMIC_RESULT("An atomic returns the value that it found, and stores its result."),
    ATOMIC_ONCE("A responder answers a duplicate atomic with the first result, and does not execute it again."),
    RNR_NAK("A responder with no receive posted answers with an RNR NAK for that PSN, and still expects that PSN."),
    OPCODE_SEQUENCE(
            "A responder refuses a packet that breaks the order First, Middle, Last, with an invalid request NAK."),
    LENGTH(
            "A responder refuses a payload that does not fit the path MTU, the RETH or the receive, with an invalid request NAK."),
    PADDING("A payload may have any length, including 0, and its pad is not data."),
    ACCESS(
            "A responder refuses a wrong key, a range outside the memory, a misaligned atomic or a missing right with a NAK, and allows the rest."),
    ERROR_STATE("A responder executes nothing after it has refused a request."),
    PSN_WRAP("PSNs count modulo 2^24. Half of them lie behind the expected one, and half ahead."),
    MSN("The MSN starts at 0, and grows by 1 for each message that is executed."),
    DROP_INVALID("A packet with a wrong ICRC, P_Key, version, transport or QP number is dropped, and changes nothing."),

    REQUEST_SEQUENCE("Requests take consecutive PSNs from the agreed one on, and a READ one for each response packet."),
    SEGMENTATION(
            "A message is First, Middle and Last packets, or an Only one, and all but the last have the path MTU."),
    ACK_REQUEST("A requester asks for an ACK before it waits for one."),
    READ_DEPTH("A requester has no more READs and atomics outstanding than the responder has allowed."),
    TIMEOUT_RESEND("A requester resends an unanswered request, unchanged, within four ACK timeouts."),
    CUMULATIVE_ACK("An ACK or a NAK acknowledges every earlier message, and the requester does not send those again."),
    GHOST_RESPONSE("A requester ignores a response to a PSN that it has not sent."),
    STALE_RESPONSE("A requester ignores a response to a PSN that has been acknowledged."),
    NAK_RESEND("After a sequence NAK, a requester resends from that PSN without waiting for its ACK timeout."),
    IMPLIED_NAK("A response beyond an unanswered READ or atomic makes the requester resend that at once."),
    LOST_RESPONSE(
            "A READ or an atomic is finished only by all of its responses. The requester asks again for what is missing."),
    RNR_WAIT("After an RNR NAK, a requester waits at least as long as the NAK says, and then resends."),
    RNR_RETRY_LIMIT(
            "A requester resends after as many RNR NAKs in a row as its RNR retry count, and without end if that is 7."),
    RETRY_LIMIT("A requester resends as often as its retry count allows and then stops. Progress refills the count."),
    FATAL_NAK(
            "A requester does not resend a request that was refused as invalid, for its access or for a remote error.");

    private final String statement;

    Rule(String statement) {
        this.statement = statement;
    }

    public String id() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public String statement() {
        return statement;
    }
}
