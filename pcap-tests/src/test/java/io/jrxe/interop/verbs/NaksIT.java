package io.jrxe.interop.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.Await;
import io.jrxe.interop.lab.RdmaStack;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.verbs.SendRequest;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** RNR and error NAKs: each side must understand the other's. */
@ParameterizedClass(name = "{0}")
@MethodSource("io.jrxe.interop.lab.Roles#withControl")
class NaksIT extends VerbsTestBase {
    private void failsBothEndsWith(CompletionStatus status) {
        requester.completes(status);
        requester.awaitState(QpState.ERR);
        responder.awaitState(QpState.ERR);
    }

    @Test
    void aSendWaitsThroughRnrNaksAndArrivesOnce() {
        connect(QpType.RC);
        byte[] payload = requester.fill(0, 3000, 1);
        long naksBefore = responder.adapter().counter("send_rnr_err");

        requester.post(new SendRequest(), 0, 3000);
        // More than the 7 that mean "no limit", and more than the retry count.
        Await.until("ten RNR NAKs", () -> responder.adapter().counter("send_rnr_err") >= naksBefore + 10);
        responder.postReceive(1, 0, 4096);

        requester.completes(Operation.SEND);
        assertThat(responder.completes(Operation.RECEIVE).length()).isEqualTo(3000);
        responder.assertContent(0, payload);
        transfer(Operation.SEND, 10);
    }

    @Test
    void aWriteWithImmediateResumesAtTheLastPacketThatDrewTheRnrNak() {
        connect(QpType.RC);
        byte[] payload = requester.fill(0, 3000, 1);
        long naksBefore = responder.adapter().counter("send_rnr_err");

        requester.post(new SendRequest().write(responder.at(0)).immediate(5), 0, 3000);
        Await.until("two RNR NAKs", () -> responder.adapter().counter("send_rnr_err") >= naksBefore + 2);
        responder.postReceive(1, 10_000, 8);

        requester.completes(Operation.WRITE);
        assertThat(responder.completes(Operation.RECEIVE_WRITE_IMMEDIATE).length())
                .isEqualTo(3000);
        responder.assertContent(0, payload);
    }

    @Test
    void limitedRnrRetriesRunOut() {
        setup.rnrRetryCount = 2;
        connect(QpType.RC);

        requester.post(new SendRequest(), 0, 100);

        requester.completes(CompletionStatus.RNR_RETRY_EXC_ERR);
        assertThat(responder.adapter().state(responder.qp())).isEqualTo(QpState.RTS);
    }

    @Test
    void aSilentResponderUsesUpTheRetries() {
        setup.ackTimeout = 12;
        setup.retryCount = 2;
        connect(QpType.RC);
        responder.adapter().modify(responder.qp(), new QpAttributes().state(QpState.ERR));

        requester.post(new SendRequest(), 0, 100);

        requester.completes(CompletionStatus.RETRY_EXC_ERR);
    }

    @Test
    void aWrongKeyFailsThatWriteAloneAndChangesNothing() {
        connect(QpType.RC);
        byte[] payload = requester.fill(0, 3000, 1);
        responder.postReceive(1, 20_000, 8);

        requester.post(new SendRequest().write(responder.at(0)), 0, 3000);
        requester.post(new SendRequest().write(responder.address(5000), responder.key() ^ 1), 0, 3000);

        requester.completes(Operation.WRITE);
        failsBothEndsWith(CompletionStatus.REM_ACCESS_ERR);
        responder.completes(CompletionStatus.WR_FLUSH_ERR);
        responder.assertContent(0, payload);
        responder.assertContent(5000, new byte[3000]);
    }

    @Test
    void accessOneBytePastTheRegionIsRefused() {
        connect(QpType.RC);
        RemoteRegion tail = responder.at(setup.memoryBytes - 1999L);
        long end = responder.address(setup.memoryBytes);

        requester.post(new SendRequest().write(tail), 0, 2000);
        failsBothEndsWith(CompletionStatus.REM_ACCESS_ERR);

        connect(QpType.RC);
        requester.post(new SendRequest().read(tail), 0, 2000);
        failsBothEndsWith(CompletionStatus.REM_ACCESS_ERR);

        connect(QpType.RC);
        requester.post(new SendRequest().fetchAndAdd(end, responder.key(), 1), 0, 8);
        failsBothEndsWith(CompletionStatus.REM_ACCESS_ERR);
    }

    @Test
    void anOperationThatTheQueuePairForbidsIsInvalid() {
        setup.qpRights = Set.of(Access.REMOTE_WRITE);
        connect(QpType.RC);

        requester.post(new SendRequest().read(responder.at(0)), 0, 100);

        failsBothEndsWith(CompletionStatus.REM_INV_REQ_ERR);
    }

    @Test
    void packetsOfAnotherMtuAreInvalid() {
        setup.responderMtu = Mtu.MTU_2048;
        connect(QpType.RC);

        requester.post(new SendRequest().write(responder.at(0)), 0, 5000);

        failsBothEndsWith(CompletionStatus.REM_INV_REQ_ERR);
    }

    @Test
    void aSendLongerThanItsReceiveFailsBothEnds() {
        connect(QpType.RC);
        responder.postReceive(1, 0, 100);

        requester.post(new SendRequest(), 0, 101);

        // Here rxe departs from the specification, and jrxe does not.
        boolean rxeAnswers = roles.server() == RdmaStack.KERNEL;
        responder.completes(rxeAnswers ? CompletionStatus.LOC_QP_OP_ERR : CompletionStatus.LOC_LEN_ERR);
        failsBothEndsWith(rxeAnswers ? CompletionStatus.REM_OP_ERR : CompletionStatus.REM_INV_REQ_ERR);
    }

    @Test
    void aReceiveWithAWrongKeyIsTheRespondersFault() {
        connect(QpType.RC);
        int wrongKey = responder.adapter().localKey() ^ 1;
        responder.adapter().post(responder.qp(), new ReceiveRequest().add(responder.address(0), 100, wrongKey));

        requester.post(new SendRequest(), 0, 100);

        failsBothEndsWith(CompletionStatus.REM_OP_ERR);
        responder.completes(
                roles.server() == RdmaStack.KERNEL ? CompletionStatus.LOC_QP_OP_ERR : CompletionStatus.LOC_PROT_ERR);
    }

    @Test
    void anAtomicWithAWrongLocalKeyTakesEffectAndThenFails() {
        connect(QpType.RC);
        responder.setNumber(0, 40);

        requester.post(new SendRequest()
                .fetchAndAdd(responder.address(0), responder.key(), 2)
                .add(requester.address(0), Long.BYTES, requester.adapter().localKey() ^ 1));

        requester.completes(CompletionStatus.LOC_PROT_ERR);
        assertThat(responder.number(0)).isEqualTo(42);
    }
}
