package io.jrxe.daemon.stack;

import io.jrxe.host.ForeignSockets;
import io.jrxe.host.HostAddresses;
import io.jrxe.host.LocalAddresses;
import io.jrxe.host.SocketOpener;
import io.jrxe.host.UdpPortOwner;
import io.jrxe.link.linux.EpollSockets;
import io.jrxe.transport.path.PeerSockets;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.VerbsException;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.Socket;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The addresses of one stack. Devices that have an address in common share its socket, which closes with the last. */
final class SharedSockets implements LocalAddresses {
    private static final class Address {
        final Set<Integer> joinedInterfaces = new HashSet<>();
        SocketOpener.@Nullable Socket socket;
        int users;
    }

    private final EpollSockets sockets;
    private final StackSettings settings;
    private final Predicate<Gid> isHeldByOtherStack;
    private final ForeignSockets foreign = new ForeignSockets(this::isDaemonsOwn);
    private final Consumer<Gid> onAddressClosed;
    private final Map<Gid, Address> addresses = new HashMap<>();

    /** Has the entries of the GID table, and so no group or rendezvous address. */
    private final Map<Gid, Mtu> mtus = new LinkedHashMap<>();

    private List<Gid> gids = List.of();

    SharedSockets(
            EpollSockets sockets,
            StackSettings settings,
            Predicate<Gid> isHeldByOtherStack,
            Consumer<Gid> onAddressClosed) {
        this.isHeldByOtherStack = isHeldByOtherStack;
        this.sockets = sockets;
        this.settings = settings;
        this.onAddressClosed = onAddressClosed;
    }

    /** Whether a packet to this address can only be for this stack. */
    boolean holds(Gid destination) {
        return !destination.isMulticast() && addresses.containsKey(destination);
    }

    boolean hasSocket(Gid local) {
        Address address = addresses.get(local);
        return address != null && address.socket != null;
    }

    @Override
    public List<Gid> gids() {
        return gids;
    }

    @Override
    public Mtu mtu(Gid local) {
        return mtus.getOrDefault(local, settings.mtu());
    }

    @Override
    public boolean isVacant(Gid peer) {
        return !holds(peer) && UdpPortOwner.isVacant(peer.address(), settings.port());
    }

    @Override
    public Map<Gid, PeerSockets.Socket> socketsOf(Collection<Gid> peers) {
        return UdpPortOwner.socketsOf(peers, settings.port());
    }

    @Override
    public boolean isForeign(Gid peer, PeerSockets.Socket socket) {
        return foreign.isForeign(peer, socket);
    }

    private boolean isDaemonsOwn(Gid address) {
        return gids().contains(address) || isHeldByOtherStack.test(address);
    }

    void onInterfacesChanged() {
        mtus.replaceAll((gid, _) -> HostAddresses.mtu(gid.address(), settings.mtu()));
    }

    /** The usual message for a clash would blame "this process", which to the user is not the daemon. */
    private SocketOpener.Socket bind(InetAddress local, SocketOpener.Role role) throws IOException {
        if (!settings.opensSockets()) {
            return new NoSocket();
        }

        try {
            return sockets.open(local, role);
        } catch (BindException e) {
            if (role == SocketOpener.Role.ADDRESS && isHeldByOtherStack.test(Gid.of(local))) {
                throw new VerbsException(
                        VerbsException.Reason.ADDRESS_IN_USE,
                        ("%s is in use by a program with other settings, and an address can have only one RoCE device. Give both the same "
                                        + "JRXE_MTU, JRXE_STRICT, JRXE_LINK, JRXE_GSO, JRXE_RECEIVE_BUFFER, JRXE_ACCEPT_CLEAR_DF and JRXE_SLOW_PEER_LIMIT, or another address.")
                                .formatted(local.getHostAddress()));
            }
            throw e;
        }
    }

    private final class NoSocket implements SocketOpener.Socket {
        @Override
        public int receiveBufferBytes() {
            return settings.receiveBuffer();
        }

        @Override
        public void join(NetworkInterface where) {}

        @Override
        public void close() {}
    }

    /** One user's part of the sockets. */
    final class Share implements SocketOpener {
        private final Set<Use> uses = new HashSet<>();

        @Override
        public Socket open(InetAddress local, Role role) throws IOException {
            Gid gid = Gid.of(local);
            Address address = addresses.get(gid);
            Socket socket = address == null || address.socket == null ? bind(local, role) : address.socket;
            Use use = use(gid, role);
            use.address.socket = socket;
            return use;
        }

        /** Takes an address that has no socket yet, and may never get one, for packets within the stack. */
        void hold(Gid gid) {
            if (uses.stream().noneMatch(use -> use.gid.equals(gid))) {
                use(gid, Role.ADDRESS);
            }
        }

        private Use use(Gid gid, Role role) {
            var use = new Use(gid, addresses.computeIfAbsent(gid, _ -> new Address()));
            use.address.users++;
            uses.add(use);
            if (role == Role.ADDRESS && !mtus.containsKey(gid)) {
                mtus.put(gid, HostAddresses.mtu(gid.address(), settings.mtu()));
                gids = List.copyOf(mtus.keySet());
            }
            return use;
        }

        void close() {
            List.copyOf(uses).forEach(Use::close);
        }

        private final class Use implements Socket {
            private final Gid gid;
            private final Address address;

            Use(Gid gid, Address address) {
                this.gid = gid;
                this.address = address;
            }

            @Override
            public int receiveBufferBytes() {
                return Objects.requireNonNull(address.socket).receiveBufferBytes();
            }

            @Override
            public void join(NetworkInterface where) throws IOException {
                if (!address.joinedInterfaces.contains(where.getIndex())) {
                    Objects.requireNonNull(address.socket).join(where);
                    address.joinedInterfaces.add(where.getIndex());
                }
            }

            @Override
            public void close() {
                if (!uses.remove(this) || --address.users > 0) {
                    return;
                }
                addresses.remove(gid);
                if (address.socket != null) {
                    address.socket.close();
                }
                if (mtus.remove(gid) != null) {
                    gids = List.copyOf(mtus.keySet());
                    onAddressClosed.accept(gid);
                }
            }
        }
    }
}
