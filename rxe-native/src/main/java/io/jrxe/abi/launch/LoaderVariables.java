package io.jrxe.abi.launch;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The variables that make programs load an installation. They keep the user's own entries, and drop those of an outer
 * {@code jrxe run}. An empty value means that the variable is to be unset.
 */
final class LoaderVariables {
    private static final String LIBRARIES = "JRXE_LIBRARIES";
    private static final String PRELOAD = "LD_PRELOAD";
    private static final String LIBRARY_PATH = "LD_LIBRARY_PATH";
    private static final String ASAN_OPTIONS = "ASAN_OPTIONS";

    /** Without this, AddressSanitizer refuses to run behind a preloaded library. */
    private static final String ANY_LINK_ORDER = "verify_asan_link_order=0";

    private final Map<String, String> environment;
    private final String outerDirectory;
    private final Map<String, String> variables = new TreeMap<>();

    private LoaderVariables(Map<String, String> environment, Path directory) {
        this.environment = environment;
        outerDirectory = environment.getOrDefault(LIBRARIES, "");
        variables.put(LIBRARIES, directory.toString());
    }

    static Map<String, String> forDaemon(Map<String, String> environment, Path directory) {
        LoaderVariables loader = new LoaderVariables(environment, directory);
        loader.prepend(PRELOAD, List.of(directory.resolve(Libraries.SHIM).toString()));
        loader.prepend(LIBRARY_PATH, List.of());
        loader.prepend(ASAN_OPTIONS, List.of(ANY_LINK_ORDER));
        return loader.variables;
    }

    static Map<String, String> forInProcess(Map<String, String> environment, Path directory, Path shim) {
        LoaderVariables loader = new LoaderVariables(environment, directory);
        loader.prepend(PRELOAD, List.of(directory.resolve(Libraries.PRELOAD).toString(), shim.toString()));
        loader.prepend(LIBRARY_PATH, List.of(directory.toString()));
        loader.prepend(ASAN_OPTIONS, List.of());
        return loader.variables;
    }

    private void prepend(String variable, List<String> ours) {
        String given = environment.getOrDefault(variable, "");
        List<String> entries = new ArrayList<>(ours);
        if (!given.isEmpty()) {
            // Spaces separate entries only in LD_PRELOAD.
            for (String entry : (variable.equals(PRELOAD) ? given.replace(' ', ':') : given).split(":", -1)) {
                if (!ours.contains(entry) && !isFromOuterRun(entry)) {
                    entries.add(entry);
                }
            }
        }
        if (!given.isEmpty() || !ours.isEmpty()) {
            variables.put(variable, String.join(":", entries));
        }
    }

    private boolean isFromOuterRun(String entry) {
        if (entry.equals(ANY_LINK_ORDER)) {
            // Under the in-process library, it is the user's own.
            return outerDirectory.startsWith(DaemonInstallation.PREFIX, outerDirectory.lastIndexOf('/') + 1);
        }
        return entry.endsWith("/" + Libraries.SHIM)
                || (!outerDirectory.isEmpty() && entry.concat("/").startsWith(outerDirectory.concat("/")));
    }
}
