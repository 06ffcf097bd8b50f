package io.jrxe.config;

import io.jrxe.verbs.Mtu;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The settings that a device is opened with. Immutable.
 *
 * <p>A setting that is not set on the builder comes from a system property, else from an environment variable, else
 * from its default. For example, {@link Builder#receiveBuffer} is also {@code jrxe.receive_buffer} and {@code
 * JRXE_RECEIVE_BUFFER}.
 */
public final class Settings {
    private static final int DEFAULT_PORT = 4791;
    private static final int DEFAULT_RECEIVE_BUFFER = 4 << 20;

    private static final Duration DEFAULT_SLOW_PEER_LIMIT = Duration.ofMinutes(1);

    private final @Nullable InetAddress address;
    private final int port;
    private final Mtu mtu;
    private final LinkKind link;
    private final @Nullable Path frames;
    private final @Nullable Path capture;
    private final FaultPlan faults;
    private final Set<LogTopic> log;
    private final boolean strict;
    private final @Nullable String name;
    private final boolean gso;
    private final int receiveBuffer;
    private final boolean acceptClearDf;
    private final Duration slowPeerLimit;
    private final @Nullable Boolean jmx;

    private Settings(Builder chosen) {
        address = chosen.address;
        port = Objects.requireNonNullElse(chosen.port, DEFAULT_PORT);
        mtu = Objects.requireNonNullElse(chosen.mtu, Mtu.MTU_4096);
        link = Objects.requireNonNullElse(chosen.link, LinkKind.AUTO);
        frames = chosen.frames;
        capture = chosen.capture;
        faults = Objects.requireNonNullElse(chosen.faults, FaultPlan.none());
        log = Objects.requireNonNullElse(chosen.log, Set.of(LogTopic.ERRORS));
        strict = Objects.requireNonNullElse(chosen.strict, false);
        name = chosen.name;
        gso = Objects.requireNonNullElse(chosen.gso, true);
        receiveBuffer = Objects.requireNonNullElse(chosen.receiveBuffer, DEFAULT_RECEIVE_BUFFER);
        acceptClearDf = Objects.requireNonNullElse(chosen.acceptClearDf, false);
        slowPeerLimit = Objects.requireNonNullElse(chosen.slowPeerLimit, DEFAULT_SLOW_PEER_LIMIT);
        jmx = chosen.jmx;
    }

    @Override
    public String toString() {
        return ("Settings[address=%s, port=%d, mtu=%d, link=%s, frames=%s, capture=%s, faults=%s, log=%s, strict=%b, name=%s,"
                        + " gso=%b, receiveBuffer=%d, acceptClearDf=%b, slowPeerLimit=%s, jmx=%s]")
                .formatted(
                        address == null ? null : address.getHostAddress(),
                        port,
                        mtu.bytes(),
                        link,
                        frames,
                        capture,
                        faults,
                        new TreeSet<>(log),
                        strict,
                        name,
                        gso,
                        receiveBuffer,
                        acceptClearDf,
                        slowPeerLimit,
                        jmx);
    }

    /** Returns a builder on which nothing is set. */
    public static Builder builder() {
        return new Builder();
    }

    /** Returns the device's own address, or nothing if it is to take a free one from 127/8. */
    public Optional<InetAddress> address() {
        return Optional.ofNullable(address);
    }

    /** Returns the UDP port. */
    public int port() {
        return port;
    }

    /** Returns the largest MTU that the device offers. */
    public Mtu mtu() {
        return mtu;
    }

    /** Returns the requested link, which may be {@link LinkKind#AUTO}. */
    public LinkKind link() {
        return link;
    }

    /** Returns the Unix socket that carries the device's Ethernet frames, or nothing if it uses the host's network. */
    public Optional<Path> frames() {
        return Optional.ofNullable(frames);
    }

    /** Returns the pcap file that traffic is recorded in, if any. */
    public Optional<Path> capture() {
        return Optional.ofNullable(capture);
    }

    /** Returns the faults that the device injects. */
    public FaultPlan faults() {
        return faults;
    }

    /** Returns the topics that are logged. */
    public Set<LogTopic> log() {
        return log;
    }

    /** Tells whether recovery is plain go-back-N. */
    public boolean strict() {
        return strict;
    }

    /** Returns the device's name, or nothing if it is to be the first free one of {@code jrxe0}, {@code jrxe1}, ... */
    public Optional<String> name() {
        return Optional.ofNullable(name);
    }

    /** Tells whether the Linux link may use segmentation offload. */
    public boolean gso() {
        return gso;
    }

    /** Returns the requested size of each socket's receive buffer, in bytes. */
    public int receiveBuffer() {
        return receiveBuffer;
    }

    /** Tells whether IPv4 packets without the Don't Fragment flag are accepted. */
    public boolean acceptClearDf() {
        return acceptClearDf;
    }

    /** Returns how long a process of this host may leave our packets unread before that spends retries. */
    public Duration slowPeerLimit() {
        return slowPeerLimit;
    }

    /** Returns whether the device registers in JMX, or nothing if it waits for something else to start JMX. */
    public Optional<Boolean> jmx() {
        return Optional.ofNullable(jmx);
    }

    /** Chooses settings. Each method throws {@link IllegalArgumentException} for a value that can never work. */
    public static final class Builder {
        private static final int MIN_RECEIVE_BUFFER = 32 << 10;
        private static final int MAX_RECEIVE_BUFFER = 256 << 20;

        private @Nullable InetAddress address;
        private @Nullable Integer port;
        private @Nullable Mtu mtu;
        private @Nullable LinkKind link;
        private @Nullable Path frames;
        private @Nullable Path capture;
        private @Nullable FaultPlan faults;
        private @Nullable Set<LogTopic> log;
        private @Nullable Boolean strict;
        private @Nullable String name;
        private @Nullable Boolean gso;
        private @Nullable Integer receiveBuffer;
        private @Nullable Boolean acceptClearDf;
        private @Nullable Duration slowPeerLimit;
        private @Nullable Boolean jmx;

        private Builder() {}

        /** Describes what {@link #buildIsolated} would return. */
        @Override
        public String toString() {
            return new Settings(this).toString();
        }

        /** Sets GID 0, an address of this host. A wildcard listener then opens no other external address. */
        public Builder address(InetAddress value) {
            require(
                    !value.isAnyLocalAddress() && !value.isMulticastAddress(),
                    "A device needs one address of this host, not a wildcard or a group",
                    value.getHostAddress());
            address = value;
            return this;
        }

        /** Sets the UDP port, which peers must use too. Only jrxe peers can use a port other than the default, 4791. */
        public Builder port(int value) {
            require(value >= 1 && value <= 0xFFFF, "A UDP port must be from 1 to 65535", value);
            port = value;
            return this;
        }

        /** Sets the largest MTU that the device offers. An interface with a smaller MTU lowers it. */
        public Builder mtu(Mtu value) {
            mtu = Objects.requireNonNull(value, "mtu");
            return this;
        }

        /** Chooses the link. */
        public Builder link(LinkKind value) {
            link = Objects.requireNonNull(value, "link");
            return this;
        }

        /**
         * Has the device send Ethernet frames over a Unix socket, as QEMU's {@code -netdev stream} does, in place of
         * the host's network. It connects if something listens there, and otherwise listens. Its {@link #address} must
         * be set, to any IPv4 address.
         */
        public Builder frames(Path socket) {
            frames = Objects.requireNonNull(socket, "socket");
            return this;
        }

        /** Records the device's traffic in a pcap file. {@code %p} in the name stands for the process id. */
        public Builder capture(Path file) {
            capture = Objects.requireNonNull(file, "file");
            return this;
        }

        /** Injects faults into what the device sends and does. */
        public Builder faults(FaultPlan plan) {
            faults = Objects.requireNonNull(plan, "plan");
            return this;
        }

        /** Logs these topics and no others. With none, the device is silent. The default is {@link LogTopic#ERRORS}. */
        public Builder log(LogTopic... topics) {
            log = Set.copyOf(List.of(topics));
            return this;
        }

        /** Recovers by plain go-back-N on the specification's timers, in place of adaptive recovery. */
        public Builder strict(boolean value) {
            strict = value;
            return this;
        }

        /** Names the device, in up to 63 letters, digits, dots, hyphens and underscores. */
        public Builder name(String value) {
            require(
                    value.matches("\\w[\\w.-]{0,62}"),
                    "A device name must be up to 63 letters, digits, dots, hyphens and underscores",
                    '"' + value + '"');
            name = value;
            return this;
        }

        /** Allows or forbids segmentation offload (GSO), with which the Linux link sends many packets in one call. */
        public Builder gso(boolean value) {
            gso = value;
            return this;
        }

        /** Asks for this {@code SO_RCVBUF}. The default is 4 MiB, which Linux caps at {@code net.core.rmem_max}. */
        public Builder receiveBuffer(int bytes) {
            require(
                    bytes >= MIN_RECEIVE_BUFFER && bytes <= MAX_RECEIVE_BUFFER,
                    "A receive buffer must be from 32 KiB to 256 MiB",
                    bytes);
            receiveBuffer = bytes;
            return this;
        }

        /** Accepts IPv4 packets without the Don't Fragment flag, which RoCEv2 requires. It weakens the ICRC check. */
        public Builder acceptClearDf(boolean value) {
            acceptClearDf = value;
            return this;
        }

        /**
         * Sets how long a process of this host, at a breakpoint or short of CPU, may leave our packets unread before
         * that spends retries. It is a minute by default and at most a day. With zero, every timeout spends a retry.
         */
        public Builder slowPeerLimit(Duration value) {
            slowPeerLimit = FaultPlan.checkedTime("The limit for a slow peer", value);
            return this;
        }

        /** Registers the device in JMX as it opens, or never. By default it waits for something else to start JMX. */
        public Builder jmx(boolean value) {
            jmx = value;
            return this;
        }

        /**
         * Builds the settings. What is not set comes from system properties, the environment or the defaults.
         *
         * @throws IllegalArgumentException if a system property or environment variable has a bad value, which it
         *     quotes
         */
        public Settings build() {
            return build(new SettingsText(System.getProperties(), System.getenv()));
        }

        /**
         * Builds the settings of another process. What is not set comes from these properties, these variables or the
         * defaults, as in {@link #build()}.
         */
        public Settings build(Properties properties, Map<String, String> environment) {
            return build(new SettingsText(properties, environment));
        }

        /** Builds the settings with defaults for what is not set, ignoring system properties and the environment. */
        public Settings buildIsolated() {
            return new Settings(this);
        }

        Settings build(SettingsText text) {
            Builder merged = new Builder();
            merged.address = address;
            merged.port = port;
            merged.mtu = mtu;
            merged.link = link;
            merged.frames = frames;
            merged.capture = capture;
            merged.faults = faults;
            merged.log = log;
            merged.strict = strict;
            merged.name = name;
            merged.gso = gso;
            merged.receiveBuffer = receiveBuffer;
            merged.acceptClearDf = acceptClearDf;
            merged.slowPeerLimit = slowPeerLimit;
            merged.jmx = jmx;
            for (SettingsText.Key key : SettingsText.Key.values()) {
                if (chosen(key) == null) {
                    text.apply(key, merged);
                }
            }
            return new Settings(merged);
        }

        private @Nullable Object chosen(SettingsText.Key key) {
            return switch (key) {
                case ADDRESS -> address;
                case PORT -> port;
                case MTU -> mtu;
                case LINK -> link;
                case FRAMES -> frames;
                case CAPTURE -> capture;
                case FAULTS -> faults;
                case LOG -> log;
                case STRICT -> strict;
                case NAME -> name;
                case GSO -> gso;
                case RECEIVE_BUFFER -> receiveBuffer;
                case ACCEPT_CLEAR_DF -> acceptClearDf;
                case SLOW_PEER_LIMIT -> slowPeerLimit;
                case JMX -> jmx;
            };
        }

        private static void require(boolean holds, String rule, Object value) {
            if (!holds) {
                throw new IllegalArgumentException(rule + ", but is " + value + ".");
            }
        }
    }
}
