package io.jrxe.interop.run;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** One rule of {@code deliberate-differences.txt}, whose first lines explain the members. */
record DeliberateDifference(String situation, Pattern call, Pattern when, Pattern linux, Pattern daemon, boolean ends) {
    private static final Set<String> KEYS = Set.of("call", "when", "linux", "daemon", "ends");

    static List<DeliberateDifference> readAll(Path file) throws IOException {
        List<DeliberateDifference> rules = new ArrayList<>();
        for (String paragraph : Files.readString(file).split("\n\n", -1)) {
            if (!paragraph.startsWith("#")) {
                rules.add(parse(paragraph.lines().toList()));
            }
        }
        return rules;
    }

    private static DeliberateDifference parse(List<String> lines) {
        Map<String, Pattern> patterns = new HashMap<>();
        for (String line : lines.subList(1, lines.size())) {
            String[] words = line.strip().split(" +", 2);
            if (!KEYS.contains(words[0])) {
                throw new IllegalArgumentException("A rule takes only %s, and not: %s".formatted(KEYS, line));
            }
            patterns.put(words[0], Pattern.compile(words.length == 2 ? words[1] : ""));
        }
        Pattern nothing = Pattern.compile("");
        return new DeliberateDifference(
                lines.getFirst(),
                patterns.getOrDefault("call", nothing),
                patterns.getOrDefault("when", nothing),
                patterns.getOrDefault("linux", nothing),
                patterns.getOrDefault("daemon", nothing),
                patterns.containsKey("ends"));
    }
}
