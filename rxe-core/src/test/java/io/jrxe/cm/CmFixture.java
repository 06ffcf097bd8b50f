package io.jrxe.cm;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.observe.Cause;
import io.jrxe.observe.Counters;
import io.jrxe.observe.Incident;
import io.jrxe.port.Port;
import io.jrxe.port.PortTable;
import io.jrxe.port.TxQueue;
import io.jrxe.time.Timers;
import io.jrxe.transport.EngineServices;
import io.jrxe.transport.path.PeerSockets;
import io.jrxe.transport.path.SlowPeer;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketBuffer;
import io.jrxe.wire.PacketWriter;
import io.jrxe.wire.cm.AddressHeader;
import io.jrxe.wire.cm.CmMessage;
import io.jrxe.wire.cm.Rej;
import io.jrxe.wire.cm.ServiceId;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** Connection managers on one virtual clock, with a wire on which the test carries or loses every message by hand. */
final class CmFixture {
    static final int PORT = 7174;
    /** The default CM response timeout. */
    static final Duration RESPONSE_TIMEOUT = Duration.ofNanos(4096L << 18);

    static final Duration SLOW_PEER_LIMIT = Duration.ofSeconds(60);

    private final Timers timers = new Timers();
    private final List<Node> nodes = new ArrayList<>();

    static Gid gid(String address) {
        return Gid.of(InetAddress.ofLiteral(address));
    }

    Node node(String address) {
        nodes.add(new Node(gid(address), nodes.size()));
        return nodes.getLast();
    }

    /** Lets exactly this much time pass, and checks that nothing is sent before its last nanosecond. */
    void staysQuietFor(Duration time) {
        long end = timers.now() + time.toNanos();
        advanceTo(end - 1);
        nodes.forEach(node -> assertThat(node.sent()).as("sent by %s", node.gid).isEmpty());
        advanceTo(end);
    }

    /** Checks that nothing more will ever be sent, and that no exchange is left. */
    void isOver() {
        staysQuietFor(Duration.ofDays(1));
        nodes.forEach(node -> assertThat(node.manager.liveExchanges()).isZero());
        assertThat(timers.nextDeadline()).isEqualTo(Timers.NEVER);
    }

    void advance(Duration time) {
        advanceTo(timers.now() + time.toNanos());
    }

    private void advanceTo(long nanos) {
        while (timers.nextDeadline() <= nanos) {
            timers.advanceTo(timers.nextDeadline());
            timers.fireDue(timers.now());
        }
        timers.advanceTo(nanos);
    }

    /** A message on the wire. It is lost unless it is delivered, which may happen any number of times. */
    record Sent(Flow flow, CmMessage message) {
        Sent to(Node node) {
            node.receive(flow, message);
            return this;
        }

        <M extends CmMessage> M as(Class<M> type) {
            return type.cast(message);
        }
    }

    /** One device's connection manager. */
    final class Node {
        final Gid gid;
        final ConnectionManager manager;
        final Counters counters = new Counters();
        final List<Incident> incidents = new ArrayList<>();
        final List<Side> requests = new ArrayList<>();
        CmIdOptions options = new CmIdOptions();
        Mtu mtu = Mtu.MTU_4096;
        PeerSockets peerSockets = PeerSockets.UNKNOWN;
        int lastQpNumber;

        private final TxQueue txQueue = new TxQueue(PacketBuffer.wrap(new byte[1 << 16]), 64);
        private final Port port = new Port(txQueue, txQueue);
        private final Deque<Sent> sent = new ArrayDeque<>();

        private Node(Gid gid, int index) {
            this.gid = gid;
            lastQpNumber = 0x100 * (index + 1);
            var services = new EngineServices(
                    timers, new PortTable(() -> port), counters, incidents::add, new SplittableRandom(index));
            manager = new ConnectionManager(
                    services,
                    new LocalDevice(index + 1, 128, () -> List.of(gid), _ -> mtu),
                    peer -> new SlowPeer(peerSockets, peer, SLOW_PEER_LIMIT.toNanos()));
        }

        /** Takes the place of any earlier listener. */
        Node listen(PortSpace space, Gid address, int backlog) {
            manager.stopListening(ServiceId.of(space, PORT));
            manager.listen(
                    ServiceId.of(space, PORT),
                    new CmListener(CmListener.Scope.of(address), backlog, options, request -> {
                        requests.add(new Side(++lastQpNumber));
                        requests.getLast().exchange = request;
                        return requests.getLast();
                    }));
            return this;
        }

        CmAddressPair addressesTo(PortSpace space, Gid peer) {
            return new CmAddressPair(
                    ServiceId.of(space, PORT), new AddressHeader(gid, 40000, peer), true, gid, peer, false);
        }

        Side connect(Node server) {
            return connect(addressesTo(PortSpace.TCP, server.gid), new ConnectionParams());
        }

        Side connect(CmAddressPair addresses, ConnectionParams params) {
            var side = new Side(++lastQpNumber);
            side.exchange = manager.connect(addresses, options, params.qpNumber(side.qpNumber), side, false);
            return side;
        }

        Sent emits(CmMessage.Kind kind) {
            assertThat(sent()).as("a %s from %s", kind, gid).isNotEmpty();
            assertThat(sent.element().message.kind()).isEqualTo(kind);
            return sent.remove();
        }

        Sent emitsRej(int reason) {
            Sent rej = emits(CmMessage.Kind.REJ);
            assertThat(rej.as(Rej.class).reason()).isEqualTo(reason);
            return rej;
        }

        Deque<Sent> sent() {
            while (port.hasUnsent()) {
                port.fill(1);
                for (; txQueue.size() > 0; txQueue.sent(1)) {
                    var packet = new Packet();
                    packet.wrap(txQueue.buffer(), txQueue.start(0), txQueue.length(0));
                    sent.add(new Sent(txQueue.flow(0), CmMessage.parse(packet)));
                }
            }
            return sent;
        }

        void receive(Flow flow, CmMessage message) {
            receive(flow, message.encode());
        }

        void receive(Flow flow, byte[] mad) {
            var buffer = PacketBuffer.wrap(new byte[512]);
            int length = new PacketWriter()
                    .begin(buffer, 0, Opcode.UD_SEND_ONLY, Packet.CM_QP, 0, mad.length)
                    .deth(CmMessage.Q_KEY, Packet.CM_QP)
                    .payload(mad)
                    .length();
            var packet = new Packet();
            packet.wrap(buffer, 0, length);
            manager.onPacket(new Datagram().from(flow.source(), 4791).to(flow.destination(), 4791), packet);
        }
    }

    /** The owner of an exchange, which records its events and the changes to its QP. */
    static final class Side implements CmIdOwner, QpControl {
        final int qpNumber;
        final Deque<CmEventData> reports = new ArrayDeque<>();
        final Map<QpState, QpAttributes> changes = new EnumMap<>(QpState.class);
        CmExchange exchange;
        QpState qpState = QpState.INIT;
        boolean hasQp = true;

        Side(int qpNumber) {
            this.qpNumber = qpNumber;
        }

        CmConnection connection() {
            return (CmConnection) exchange;
        }

        Side accept() {
            return accept(new ConnectionParams());
        }

        Side accept(ConnectionParams params) {
            exchange.accept(params.qpNumber(qpNumber));
            return this;
        }

        /** Checks every report since the last call, and returns the newest. */
        CmEventData reports(CmEvent.Type... types) {
            assertThat(reports).extracting(CmEventData::type).containsExactly(types);
            CmEventData newest = reports.peekLast();
            reports.clear();
            return newest;
        }

        @Override
        public void report(CmEventData report) {
            reports.add(report);
        }

        @Override
        public boolean hasQp() {
            return hasQp;
        }

        @Override
        public QpControl qp() {
            return this;
        }

        @Override
        public Cause moveToRts(QpAttributes toRtr, QpAttributes toRts, Flow flow) {
            if (qpState == QpState.ERR) {
                return () -> "The QP is in ERR.";
            }
            qpState = QpState.RTS;
            changes.put(QpState.RTR, toRtr);
            changes.put(QpState.RTS, toRts);
            return null;
        }

        @Override
        public void replaceRnrTimer(int qpNumber, int given, int correct) {}

        @Override
        public void moveToError() {
            qpState = QpState.ERR;
        }
    }
}
