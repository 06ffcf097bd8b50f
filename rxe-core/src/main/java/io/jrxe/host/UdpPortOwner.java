package io.jrxe.host;

import io.jrxe.transport.path.PeerSockets;
import io.jrxe.verbs.Gid;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A socket that holds a UDP port, as Linux's {@code /proc} shows it. Elsewhere none is found.
 *
 * @param address what it is bound to, perhaps the wildcard
 * @param who a description of its process, as far as this user may see it
 */
public record UdpPortOwner(InetAddress address, String who) {
    private static final Path PROC = Path.of("/proc");

    /** Every socket of this network namespace that is bound to the port. */
    public static List<UdpPortOwner> of(int udpPort) {
        Map<String, InetAddress> addressBySocket = socketsOn(udpPort);
        Map<String, Path> processBySocket = processesHolding(addressBySocket.keySet());
        String unseen = isKernelRxeLoaded() ? "the kernel's rdma_rxe" : "another user's process or the kernel";
        List<UdpPortOwner> owners = new ArrayList<>();
        addressBySocket.forEach((socket, address) -> {
            Path process = processBySocket.get(socket);
            String otherwise = address.isAnyLocalAddress() ? unseen : "another user's process";
            owners.add(new UdpPortOwner(address, process == null ? otherwise : describe(process)));
        });
        return owners;
    }

    /** The socket that keeps others from binding the port on an address, if it can be found. */
    public static Optional<UdpPortOwner> of(InetAddress address, int udpPort) {
        return of(udpPort).stream()
                .filter(owner -> owner.address.equals(address) || owner.holdsEveryAddress())
                .min(Comparator.comparing(UdpPortOwner::holdsEveryAddress));
    }

    /** Whether this is an address of this host on which no socket holds the port. Where {@code /proc} cannot tell, it returns false. */
    public static boolean isVacant(InetAddress address, int udpPort) {
        return HostAddresses.isLocal(address)
                && Files.isReadable(PROC.resolve("net/udp"))
                && socketsOn(udpPort).values().stream()
                        .noneMatch(bound -> bound.equals(address) || bound.isAnyLocalAddress());
    }

    /** The sockets that are bound to the port on these very addresses. */
    public static Map<Gid, PeerSockets.Socket> socketsOf(Collection<Gid> addresses, int udpPort) {
        Map<Gid, PeerSockets.Socket> sockets = new HashMap<>();
        for (Row row : rowsOn(udpPort)) {
            if (addresses.contains(Gid.of(row.address))) {
                sockets.put(Gid.of(row.address), new PeerSockets.Socket(row.inode, row.unreadBytes, row.drops));
            }
        }
        return sockets;
    }

    /** The directory in {@code /proc} of a process that has this socket, if this user may see one. */
    static Optional<Path> processHolding(long inode) {
        return processesHolding(Set.of("socket:[" + inode + "]")).values().stream()
                .findAny();
    }

    static boolean isThisProcess(Path process) {
        return process.getFileName()
                .toString()
                .equals(Long.toString(ProcessHandle.current().pid()));
    }

    static boolean hasJvm(Path process) {
        return lines(process.resolve("maps")).stream().anyMatch(line -> line.contains("/libjvm.so"));
    }

    /** The address of each socket on a port, by the name that its descriptors link to. */
    private static Map<String, InetAddress> socketsOn(int udpPort) {
        Map<String, InetAddress> addressBySocket = new LinkedHashMap<>();
        rowsOn(udpPort).forEach(row -> addressBySocket.put("socket:[" + row.inode + "]", row.address));
        return addressBySocket;
    }

    private record Row(InetAddress address, long inode, long unreadBytes, long drops) {}

    private static List<Row> rowsOn(int udpPort) {
        List<Row> rows = new ArrayList<>();
        String portSuffix = ":%04X".formatted(udpPort);
        for (String table : List.of("udp", "udp6")) {
            for (String line : lines(PROC.resolve("net").resolve(table))) {
                String[] columns = line.contains(portSuffix) ? line.strip().split("\\s+", -1) : new String[0];
                if (columns.length > 9 && columns[1].endsWith(portSuffix)) {
                    rows.add(new Row(
                            parse(columns[1].replace(portSuffix, "")),
                            Long.parseLong(columns[9]),
                            Long.parseLong(columns[4].substring(columns[4].indexOf(':') + 1), 16),
                            columns.length > 12 ? Long.parseLong(columns[12]) : 0));
                }
            }
        }
        return rows;
    }

    /** Whether the kernel's Soft-RoCE, which binds port 4791 on the wildcard, is there. */
    public static boolean isKernelRxeLoaded() {
        return Files.exists(Path.of("/sys/module/rdma_rxe"));
    }

    public boolean holdsEveryAddress() {
        return address.isAnyLocalAddress();
    }

    /** The tables print an address as 32-bit words in the machine's byte order. */
    private static InetAddress parse(String hex) {
        ByteBuffer bytes = ByteBuffer.allocate(hex.length() / 2).order(ByteOrder.nativeOrder());
        for (int i = 0; i < hex.length(); i += 8) {
            bytes.putInt(HexFormat.fromHexDigits(hex, i, i + 8));
        }
        return bytes.capacity() == Gid.BYTES
                ? Gid.of(bytes.array()).address()
                : HostAddresses.ipv4(bytes.order(ByteOrder.BIG_ENDIAN).getInt(0));
    }

    private static Map<String, Path> processesHolding(Set<String> sockets) {
        Map<String, Path> found = new HashMap<>();
        for (Path process : sockets.isEmpty() ? List.<Path>of() : children(PROC, "[0-9]*")) {
            for (Path descriptor : children(process.resolve("fd"), "*")) {
                try {
                    String target = Files.readSymbolicLink(descriptor).toString();
                    if (sockets.contains(target)) {
                        found.put(target, process);
                    }
                } catch (IOException _) {
                    // It was closed meanwhile.
                }
            }
        }
        return found;
    }

    private static String describe(Path process) {
        return isThisProcess(process)
                ? "this process"
                : "process " + process.getFileName() + " (" + String.join("", lines(process.resolve("comm"))) + ")";
    }

    private static List<Path> children(Path directory, String glob) {
        List<Path> children = new ArrayList<>();
        try (DirectoryStream<Path> stream = Files.newDirectoryStream(directory, glob)) {
            stream.forEach(children::add);
        } catch (IOException | DirectoryIteratorException _) {
            // It is another user's, or has ended.
        }
        return children;
    }

    private static List<String> lines(Path file) {
        try {
            return Files.readAllLines(file, StandardCharsets.ISO_8859_1);
        } catch (IOException _) {
            return List.of();
        }
    }
}
