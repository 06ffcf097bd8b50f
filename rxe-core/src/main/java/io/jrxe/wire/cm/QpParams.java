package io.jrxe.wire.cm;

/**
 * What each side says about its own QP, in the REQ and in the REP.
 *
 * @param startingPsn the first PSN that the sender of the message expects to <em>receive</em>
 * @param rnrRetryCount how often the <em>other</em> side may resend after an RNR NAK
 */
public record QpParams(
        long guid,
        int qpNumber,
        int startingPsn,
        int responderResources,
        int initiatorDepth,
        int rnrRetryCount,
        boolean flowControl,
        boolean usesSrq) {}
