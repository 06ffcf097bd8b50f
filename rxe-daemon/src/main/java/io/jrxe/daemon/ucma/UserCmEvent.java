package io.jrxe.daemon.ucma;

import io.jrxe.cm.CmEventData;
import io.jrxe.cm.UdTarget;
import io.jrxe.daemon.abi.AddressVectors;
import io.jrxe.daemon.abi.Field;
import io.jrxe.daemon.abi.RdmaCm;
import io.jrxe.daemon.abi.Ucma.ConnParam;
import io.jrxe.daemon.abi.Ucma.EventResponse;
import io.jrxe.daemon.abi.Ucma.UdParam;
import io.jrxe.daemon.linux.Errno;
import io.jrxe.observe.Cause;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.DatagramTarget;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.wire.cm.CmMessage;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An event that waits to be read.
 *
 * @param subject whose pointer the event carries, and whose destroy command counts it: the listener for a request, the
 *     membership for a join, and otherwise the ID itself
 * @param parameters writes the rest of a {@code struct rdma_ucm_event_resp}
 */
record UserCmEvent(
        EventSubject subject, int idNumber, int type, int status, Consumer<ByteBuffer> parameters, Cause cause) {
    static UserCmEvent plain(EventSubject id, RdmaCm.Event type, int status, Cause cause) {
        return new UserCmEvent(id, id.number, type.ordinal(), status, _ -> {}, cause);
    }

    /** {@code route} is where the peer of a UD look-up is, as the device's GID table has it. */
    static UserCmEvent of(
            EventSubject subject,
            int idNumber,
            CmEventData data,
            PortSpace space,
            @Nullable AddressVector route,
            boolean flowControl) {
        RdmaCm.Event type = RdmaCm.Event.valueOf(data.type().name());
        int status = switch (data.type()) {
            case REJECTED, UNREACHABLE -> data.timedOut() ? -Errno.ETIMEDOUT : data.rejectReason();
            case DISCONNECTED -> data.timedOut() ? -Errno.ETIMEDOUT : 0;
            case CONNECT_ERROR -> -Errno.ECONNABORTED;
            case CONNECT_REQUEST, CONNECT_RESPONSE, ESTABLISHED, TIMEWAIT_EXIT -> 0;
        };
        Consumer<ByteBuffer> parameters = out -> {
            if (space == PortSpace.UDP) {
                DatagramTarget target = data.datagramTarget();
                writeDatagram(
                        EventResponse.UD.in(out),
                        data.params().privateData(),
                        target == null || route == null ? null : new UdTarget(route, target.qpNumber(), target.qKey()));
            } else if (data.type() != CmEvent.Type.ESTABLISHED) {
                writeConnection(EventResponse.CONN.in(out), data, flowControl);
            }
        };
        return new UserCmEvent(
                subject,
                idNumber,
                type.ordinal(),
                status,
                parameters,
                Cause.of("%s:", type).then(data.cause()));
    }

    private static void writeConnection(ByteBuffer out, CmEventData data, boolean flowControl) {
        ConnectionParams params = data.params();
        ConnParam.PRIVATE_DATA.put(out, params.privateData());
        // A REJ has its full length on the wire, and so must one that this host has made up.
        ConnParam.PRIVATE_DATA_LEN.put(
                out,
                data.type() == CmEvent.Type.REJECTED
                        ? CmMessage.Kind.REJ.privateDataBytes()
                        : params.privateData().length);
        if (data.type() == CmEvent.Type.CONNECT_REQUEST || data.type() == CmEvent.Type.CONNECT_RESPONSE) {
            ConnParam.QP_NUM.put(out, params.qpNumber());
            ConnParam.FLOW_CONTROL.put(out, flowControl);
            ConnParam.SRQ.put(out, params.usesSrq());
            ConnParam.RESPONDER_RESOURCES.put(out, params.responderResources());
            ConnParam.INITIATOR_DEPTH.put(out, params.initiatorDepth());
            ConnParam.RETRY_COUNT.put(out, data.type() == CmEvent.Type.CONNECT_REQUEST ? params.retryCount() : 0);
            ConnParam.RNR_RETRY_COUNT.put(out, params.rnrRetryCount());
        }
    }

    static void writeDatagram(ByteBuffer out, byte[] privateData, @Nullable DatagramTarget target) {
        UdParam.PRIVATE_DATA.put(out, privateData);
        UdParam.PRIVATE_DATA_LEN.put(out, privateData.length);
        if (target != null) {
            UdParam.QP_NUM.put(out, target.qpNumber());
            UdParam.QKEY.put(out, target.qKey());
            AddressVectors.AH_ATTR.write(UdParam.AH_ATTR.in(out), target.addressVector());
        }
    }

    boolean isRequest() {
        return type == RdmaCm.Event.CONNECT_REQUEST.ordinal();
    }

    ByteBuffer toResponse() {
        ByteBuffer out = Field.struct(EventResponse.BYTES);
        EventResponse.UID.put(out, subject.userHandle);
        EventResponse.ID.put(out, idNumber);
        EventResponse.EVENT.put(out, type);
        EventResponse.STATUS.put(out, status);
        parameters.accept(out);
        return out;
    }
}
