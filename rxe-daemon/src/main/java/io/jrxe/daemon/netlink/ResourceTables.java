package io.jrxe.daemon.netlink;

import static io.jrxe.daemon.netlink.NldevAttribute.*;

import io.jrxe.daemon.abi.AddressVectors;
import io.jrxe.daemon.abi.Ibv;
import io.jrxe.daemon.abi.RdmaCm;
import io.jrxe.daemon.abi.Sockaddrs;
import io.jrxe.daemon.client.Resource;
import io.jrxe.daemon.linux.Errno;
import io.jrxe.transport.QpStatus;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.cm.PortSpace;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The objects on one device, as {@code rdma resource} asks for them. */
final class ResourceTables {
    /** With one more entry of any size, a message stays under 4 KiB, which is all that libmnl reads. */
    private static final int FULL_TABLE_BYTES = 2048;

    private static final int SOCKADDR_STORAGE_BYTES = 128;
    private static final int MAX_LISTED_RANGES = 64;

    /** In the order of Linux's summary, which has their names in lower case. */
    private enum Kind {
        PD(Resource.ProtectionDomain.class, RES_PD, RES_PD_ENTRY, RES_PDN),
        CQ(Resource.CompletionQueue.class, RES_CQ, RES_CQ_ENTRY, RES_CQN),
        QP(Resource.QueuePair.class, RES_QP, RES_QP_ENTRY, RES_LQPN),
        CM_ID(Resource.CmId.class, RES_CM_ID, RES_CM_ID_ENTRY, RES_CM_IDN),
        MR(Resource.Region.class, RES_MR, RES_MR_ENTRY, RES_MRN),
        CTX(Resource.Context.class, RES_CTX, RES_CTX_ENTRY, RES_CTXN),
        SRQ(Resource.SharedQueue.class, RES_SRQ, RES_SRQ_ENTRY, RES_SRQN);

        final Class<? extends Resource> type;
        final NldevAttribute table;
        final NldevAttribute entry;
        final NldevAttribute number;

        Kind(Class<? extends Resource> type, NldevAttribute table, NldevAttribute entry, NldevAttribute number) {
            this.type = type;
            this.table = table;
            this.entry = entry;
            this.number = number;
        }
    }

    private final Supplier<Attributes> newMessage;
    private final List<Resource> resources;

    ResourceTables(Supplier<Attributes> newMessage, List<Resource> resources) {
        this.newMessage = newMessage;
        this.resources = resources;
    }

    Attributes summary() {
        var table = new Attributes();
        for (Kind kind : Kind.values()) {
            table.put(
                    RES_SUMMARY_ENTRY,
                    new Attributes()
                            .put(RES_SUMMARY_ENTRY_NAME, kind.name().toLowerCase(Locale.ROOT))
                            .put(RES_SUMMARY_ENTRY_CURR, all(kind).count()));
        }
        return newMessage.get().put(RES_SUMMARY, table);
    }

    private Stream<Resource> all(Kind kind) {
        return resources.stream().filter(kind.type::isInstance);
    }

    /** Replies with all the objects of the request's kind, or with the one that it names. */
    void list(NetlinkRequest request, Runnable checkRoom) {
        Kind kind = switch (request.command()) {
            case RES_PD_GET -> Kind.PD;
            case RES_CQ_GET -> Kind.CQ;
            case RES_QP_GET -> Kind.QP;
            case RES_CM_ID_GET -> Kind.CM_ID;
            case RES_CTX_GET -> Kind.CTX;
            case RES_SRQ_GET -> Kind.SRQ;
            default -> Kind.MR;
        };
        if (!request.isDump()) {
            long number = request.number(kind.number);
            Resource named = all(kind)
                    .filter(resource -> resource.number() == number)
                    .findFirst()
                    .orElseThrow(() -> new Errno(Errno.ENOENT, ""));
            request.reply(newMessage.get().putAll(describe(kind, named)));
            return;
        }
        boolean namesPort = request.has(PORT_INDEX);
        Iterator<Resource> rest = all(kind)
                .filter(resource -> resource.hasPort() || !namesPort)
                .sorted(Comparator.comparingInt(Resource::number))
                .iterator();
        while (rest.hasNext()) {
            var table = new Attributes();
            while (rest.hasNext() && table.length() < FULL_TABLE_BYTES) {
                table.put(kind.entry, describe(kind, rest.next()));
            }
            checkRoom.run();
            request.reply(newMessage.get().put(kind.table, table));
        }
    }

    private static Attributes describe(Kind kind, Resource resource) {
        Attributes entry = new Attributes()
                .put(kind.number, resource.number())
                .put(RES_PID, resource.owner().pid());
        return switch (resource) {
            case Resource.Context _ -> entry;
            case Resource.ProtectionDomain pd ->
                entry.put(RES_LOCAL_DMA_LKEY, 0).put(RES_USECNT, pd.users()).put(RES_CTXN, pd.context());
            case Resource.CompletionQueue cq ->
                entry.put(RES_CQE, cq.capacity())
                        .put(RES_USECNT, cq.users())
                        .put(DEV_DIM, 0)
                        .put(RES_CTXN, cq.context());
            case Resource.Region mr ->
                entry.put(RES_RKEY, mr.key())
                        .put(RES_LKEY, mr.key())
                        .put(RES_MRLEN, mr.length())
                        .put(RES_PDN, mr.pd());
            case Resource.SharedQueue srq ->
                entry.put(RES_PDN, srq.pd())
                        .put(RES_TYPE, 0)
                        .put(RES_QP, rangesOf(srq.qps().get()));
            case Resource.QueuePair qp ->
                describeQp(entry.put(RES_PDN, qp.pd()), qp.status().get());
            case Resource.CmId id -> describeCmId(entry, id);
        };
    }

    /** Each run of numbers is one entry. Those beyond what a message holds are left out. */
    private static Attributes rangesOf(List<Integer> sortedQps) {
        var table = new Attributes();
        for (int next = 0, ranges = 0; next < sortedQps.size() && ranges < MAX_LISTED_RANGES; ranges++) {
            int first = sortedQps.get(next++);
            int last = first;
            while (next < sortedQps.size() && sortedQps.get(next) == last + 1) {
                last = sortedQps.get(next++);
            }
            table.put(
                    RES_QP_ENTRY,
                    first == last
                            ? new Attributes().put(RES_LQPN, first)
                            : new Attributes().put(MIN_RANGE, first).put(MAX_RANGE, last));
        }
        return table;
    }

    private static Attributes describeQp(Attributes entry, QpStatus status) {
        QpAttributes attributes = status.attributes();
        QpType type = status.caps().type();
        if (attributes.state() != QpState.RESET) {
            entry.put(PORT_INDEX, AddressVectors.PORT);
        }
        if (type != QpType.UD) {
            entry.put(RES_RQPN, attributes.destinationQp())
                    .put(RES_RQ_PSN, attributes.receivePsn())
                    .put(RES_PATH_MIG_STATE, Ibv.IBV_MIG_MIGRATED);
        }
        return entry.put(RES_SQ_PSN, attributes.sendPsn())
                .put(RES_TYPE, codeOf(type))
                .put(RES_STATE, attributes.state().ordinal());
    }

    private static int codeOf(QpType type) {
        return switch (type) {
            case RC -> Ibv.IBV_QPT_RC;
            case UC -> Ibv.IBV_QPT_UC;
            case UD -> Ibv.IBV_QPT_UD;
        };
    }

    private static Attributes describeCmId(Attributes entry, Resource.CmId id) {
        boolean isTcp = id.space() == PortSpace.TCP;
        if (id.hasPort()) {
            entry.put(PORT_INDEX, AddressVectors.PORT);
        }
        if (id.qp() != 0) {
            entry.put(RES_LQPN, id.qp()).put(RES_TYPE, codeOf(isTcp ? QpType.RC : QpType.UD));
        }
        putAddress(entry, RES_SRC_ADDR, id.local());
        putAddress(entry, RES_DST_ADDR, id.remote());
        return entry.put(RES_PS, isTcp ? RdmaCm.RDMA_PS_TCP : RdmaCm.RDMA_PS_UDP)
                .put(RES_STATE, id.state().ordinal());
    }

    private static void putAddress(Attributes entry, NldevAttribute attribute, @Nullable InetSocketAddress address) {
        if (address != null) {
            byte[] storage = new byte[SOCKADDR_STORAGE_BYTES];
            Sockaddrs.write(ByteBuffer.wrap(storage).order(ByteOrder.nativeOrder()), address);
            entry.put(attribute.code, storage);
        }
    }
}
