package io.jrxe.config;

import io.jrxe.verbs.Mtu;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Settings as text, in system properties and environment variables. An empty value counts as none. */
final class SettingsText {
    /**
     * A setting's variable is {@code JRXE_} and this name. Its property is {@code jrxe.} and the name in lower case.
     */
    enum Key {
        ADDRESS,
        PORT,
        MTU,
        LINK,
        FRAMES,
        CAPTURE,
        FAULTS,
        LOG,
        STRICT,
        NAME,
        GSO,
        RECEIVE_BUFFER,
        ACCEPT_CLEAR_DF,
        SLOW_PEER_LIMIT,
        JMX
    }

    private final Properties properties;
    private final Map<String, String> environment;

    SettingsText(Properties properties, Map<String, String> environment) {
        this.properties = properties;
        this.environment = environment;
    }

    /** Gives the builder this setting, if the text has it. */
    void apply(Key key, Settings.Builder builder) {
        String source = "jrxe.".concat(key.name().toLowerCase(Locale.ROOT));
        String value = properties.getProperty(source, "");
        if (value.isBlank()) {
            source = "JRXE_".concat(key.name());
            value = environment.getOrDefault(source, "");
        }
        if (value.isBlank()) {
            return;
        }
        try {
            parse(key, value.strip(), builder);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(source + "=\"" + value + "\" is not valid. " + e.getMessage(), e);
        }
    }

    private static Settings.Builder parse(Key key, String value, Settings.Builder builder) {
        return switch (key) {
            case ADDRESS -> builder.address(address(value));
            case PORT -> builder.port(number(value, "Use a UDP port from 1 to 65535."));
            case MTU -> builder.mtu(Mtu.ofBytes(number(value, "Use 256, 512, 1024, 2048 or 4096.")));
            case LINK -> builder.link(constant(LinkKind.values(), value, "Use auto, netty or linux."));
            case FRAMES -> builder.frames(Path.of(value));
            case CAPTURE -> builder.capture(Path.of(value));
            case FAULTS -> builder.faults(FaultPlan.parse(value));
            case LOG -> builder.log(topics(value));
            case STRICT -> builder.strict(flag(value));
            case NAME -> builder.name(value);
            case GSO -> builder.gso(flag(value));
            case RECEIVE_BUFFER -> builder.receiveBuffer(size(value));
            case ACCEPT_CLEAR_DF -> builder.acceptClearDf(flag(value));
            case SLOW_PEER_LIMIT ->
                builder.slowPeerLimit(
                        FaultText.time(value.toLowerCase(Locale.ROOT).replace(" ", "")));
            case JMX -> builder.jmx(flag(value));
        };
    }

    private static InetAddress address(String value) {
        try {
            // The JDK would read "1" as 0.0.0.1, and "10.1.2" as 10.1.0.2.
            if (value.contains(":") || value.split("\\.", -1).length == 4) {
                return InetAddress.ofLiteral(value);
            }
        } catch (IllegalArgumentException _) {
            // Refused below, with the forms that work.
        }
        throw new IllegalArgumentException(
                "Use an IP address of this host, such as 127.0.0.2, fd00::1 or fe80::1%lan0.");
    }

    private static int number(String value, String remedy) {
        try {
            return Integer.parseInt(value);
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException(remedy, e);
        }
    }

    private static int size(String value) {
        Matcher size = Pattern.compile("(?i)(\\d{1,10}) ?(?:([KMG])(?:i?B)?)?").matcher(value);
        if (size.matches()) {
            String unit = size.group(2);
            int shift = unit == null ? 0 : 10 * (1 + "KMG".indexOf(unit.toUpperCase(Locale.ROOT)));
            long count = Long.parseLong(size.group(1));
            if (count <= Integer.MAX_VALUE >> shift) {
                return (int) (count << shift);
            }
        }
        throw new IllegalArgumentException("Use a size from 32 KiB to 256 MiB, such as 212992, 208KiB or 4MiB.");
    }

    private static boolean flag(String value) {
        return switch (value.toLowerCase(Locale.ROOT)) {
            case "on", "true", "yes", "1" -> true;
            case "off", "false", "no", "0" -> false;
            default -> throw new IllegalArgumentException("Use on or off.");
        };
    }

    /** Asking for more detail never hides the errors. */
    private static LogTopic[] topics(String value) {
        if (value.equalsIgnoreCase("off")) {
            return new LogTopic[0];
        }
        Set<LogTopic> topics = EnumSet.of(LogTopic.ERRORS);
        for (String word : value.split(",", -1)) {
            topics.add(constant(
                    LogTopic.values(),
                    word.strip(),
                    "Use off, or any of errors, events, packets and calls, separated by commas."));
        }
        return topics.toArray(new LogTopic[0]);
    }

    private static <E extends Enum<E>> E constant(E[] constants, String value, String remedy) {
        for (E constant : constants) {
            if (constant.name().equalsIgnoreCase(value)) {
                return constant;
            }
        }
        throw new IllegalArgumentException(remedy);
    }
}
