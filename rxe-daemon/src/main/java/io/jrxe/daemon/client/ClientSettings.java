package io.jrxe.daemon.client;

import io.jrxe.config.FaultPlan;
import io.jrxe.config.LogTopic;
import io.jrxe.config.Settings;
import io.jrxe.daemon.stack.DeviceSettings;
import io.jrxe.daemon.stack.StackSettings;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a process has asked for in its variables. */
record ClientSettings(
        DeviceSettings device,
        @Nullable String name,
        FaultPlan faults,
        Set<LogTopic> log,
        @Nullable Path capture,
        boolean jmx) {
    private static final Pattern PROPERTY = Pattern.compile("(?:^|\\s)-D(jrxe\\.\\w+)=(\\S*)");

    String deviceName() {
        return name == null ? "jrxe0" : name;
    }

    boolean asksForDevice() {
        return name != null || device.address() != null || device.interfaceName() != null;
    }

    /**
     * Takes the process's directory and then its variables, each followed by a zero byte.
     *
     * @throws IllegalArgumentException if a setting has a bad value
     */
    static ClientSettings parse(String text, int pid) {
        List<String> parts = List.of(text.split("\0", -1));
        Map<String, String> variables = new HashMap<>();
        for (String variable : parts.subList(1, parts.size())) {
            String[] nameAndValue = variable.split("=", 2);
            variables.putIfAbsent(nameAndValue[0], nameAndValue.length == 2 ? nameAndValue[1] : "");
        }
        var properties = new Properties();
        PROPERTY.matcher(variables.getOrDefault("JRXE_JAVA_OPTS", ""))
                .results()
                .forEach(flag -> properties.setProperty(flag.group(1), flag.group(2)));
        Settings settings = Settings.builder().build(properties, variables);
        boolean asksForLog = !variables
                .getOrDefault("JRXE_LOG", "")
                .concat(properties.getProperty("jrxe.log", ""))
                .isBlank();
        return new ClientSettings(
                deviceOf(settings, variables.getOrDefault("JRXE_INTERFACE", "").strip()),
                settings.name().orElse(null),
                settings.faults(),
                asksForLog ? settings.log() : Set.of(),
                settings.capture()
                        .map(name -> captureOf(Path.of(parts.getFirst()).resolve(name), pid))
                        .orElse(null),
                settings.jmx().orElse(false));
    }

    private static DeviceSettings deviceOf(Settings settings, String interfaceName) {
        if (settings.frames().isPresent()) {
            throw new IllegalArgumentException("The daemon has no frame link. Unset JRXE_FRAMES.");
        }
        if (!interfaceName.isEmpty() && settings.address().isPresent()) {
            throw new IllegalArgumentException(
                    "JRXE_INTERFACE and JRXE_ADDRESS both choose the device's addresses. Set only one.");
        }
        return new DeviceSettings(
                StackSettings.of(settings),
                settings.address().orElse(null),
                interfaceName.isEmpty() ? null : interfaceName);
    }

    /** Each process has a file of its own, so its ID goes in place of {@code %p}, or else before the extension. */
    private static Path captureOf(Path name, int pid) {
        Path pattern = name.toString().contains("%p")
                ? name
                : name.resolveSibling(String.valueOf(name.getFileName()).replaceFirst("(\\.[^.]*)?$", "-%p$0"));
        return Path.of(pattern.toString().replace("%p", Integer.toString(pid)));
    }
}
