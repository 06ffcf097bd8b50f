package io.jrxe.abi.launch;

import io.jrxe.config.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** The settings of a program under {@code jrxe run}: those of this process, and {@code JRXE_INTERFACE}. */
public final class ProgramSettings {
    public static final String INTERFACE = "JRXE_INTERFACE";

    private ProgramSettings() {}

    /** Throws, with the cause and the remedy, unless a device can have these settings. */
    public static void check(Map<String, String> environment) {
        Settings settings = Settings.builder().build();
        if (settings.frames().isPresent()) {
            throw new IllegalArgumentException("C programs have no frame link. Unset JRXE_FRAMES, or use jrxe's own"
                    + " version of the program, as in 'jrxe rping'.");
        }
        InetAddress address = settings.address().orElse(null);
        String name = interfaceName(environment);
        if (address != null && !name.isEmpty()) {
            throw new IllegalArgumentException("Both JRXE_ADDRESS and -i (JRXE_INTERFACE) are set, and each chooses the"
                    + " device's addresses. Leave out one of them.");
        }
        if (address != null) {
            DeviceFiles.interfaceOf(address);
        } else if (!name.isEmpty() && !interfaceNames().contains(name)) {
            throw new IllegalArgumentException("There is no interface named '" + name + "'. Give -i (JRXE_INTERFACE)"
                    + " one of these: " + String.join(", ", interfaceNames()) + ".");
        }
    }

    /** The in-process device has one configured address, so an interface stands for its first. */
    public static Settings.Builder forInProcess(Map<String, String> environment) {
        Settings.Builder builder = Settings.builder();
        String name = interfaceName(environment);
        if (!name.isEmpty()) {
            check(environment);
            builder.address(firstAddressOf(name));
        }
        return builder;
    }

    private static String interfaceName(Map<String, String> environment) {
        return environment.getOrDefault(INTERFACE, "").strip();
    }

    /** Java lists only interfaces that have an address, and /sys may be that of another network namespace. */
    private static List<String> interfaceNames() {
        List<String> names = new ArrayList<>();
        try {
            for (String line : Files.readAllLines(Path.of("/proc/self/net/dev"), StandardCharsets.ISO_8859_1)) {
                int colon = line.indexOf(':');
                if (colon >= 0) {
                    names.add(line.substring(0, colon).strip());
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return names;
    }

    private static InetAddress firstAddressOf(String name) {
        try {
            NetworkInterface network = NetworkInterface.getByName(name);
            // Java lists them in the reverse of the kernel's order.
            List<InetAddress> addresses = network == null
                    ? List.of()
                    : Collections.list(network.getInetAddresses()).reversed();
            InetAddress first = addresses.stream()
                    .filter(Inet4Address.class::isInstance)
                    .findFirst()
                    .or(() -> addresses.stream()
                            .filter(address -> !address.isLinkLocalAddress())
                            .findFirst())
                    .orElseThrow(() -> new IllegalArgumentException("The interface " + name + " has no IPv4 or global"
                            + " IPv6 address, which the in-process library needs. Give it one, or choose another."));
            // This drops the scope, which Java adds even to a global address.
            return InetAddress.getByAddress(first.getAddress());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
