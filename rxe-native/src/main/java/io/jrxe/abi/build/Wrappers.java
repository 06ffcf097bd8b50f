package io.jrxe.abi.build;

import io.jrxe.abi.c.Call;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;

/** Writes the C function and the version script's entry of every symbol. */
final class Wrappers {
    private Wrappers() {}

    static String source() {
        StringBuilder c = new StringBuilder("#include <errno.h>\n#include <stdint.h>\n#include \"jrxe.h\"\n\n");
        StringJoiner table = new StringJoiner(",\n    ", "void *const jrxe_wrappers[] = {\n    ", "};\n");
        for (Call call : Call.values()) {
            c.append(wrapper(call));
            table.add(call.cName());
        }
        for (Symbols.Group group : Symbols.ALL) {
            if (group.result() != null) {
                for (String name : group.names()) {
                    c.append("EXPORT long %s(void) { return %s; }\n".formatted(name, group.result()));
                }
            }
        }
        return c + "const int jrxe_shutdown_call = " + Call.JRXE_SHUTDOWN.ordinal() + ";\n" + table;
    }

    /** The parameters have their true widths, because the upper bits of a narrow argument's register are undefined. */
    private static String wrapper(Call call) {
        StringJoiner parameters = new StringJoiner(", ").setEmptyValue("void");
        StringJoiner arguments = new StringJoiner(", ").setEmptyValue("0");
        for (int i = 0; i < call.parameters().length(); i++) {
            String type = switch (call.parameters().charAt(i)) {
                case 'p', 'z' -> "long";
                case 'i' -> "int";
                case 'u', 'x' -> "uint32_t";
                case 'b' -> "uint8_t";
                default -> throw new IllegalArgumentException(call + " has a parameter of an unknown kind.");
            };
            parameters.add(type + " a" + i);
            arguments.add("a" + i);
        }
        return """
                %s long %s(%s)
                {
                    return jrxe_call(&(struct frame) {{%s}, .call = %d, .fails = FAILS_%s, .data_path = %b});
                }
                """.formatted(
                        call.entry() instanceof Call.Symbol ? "EXPORT" : "static",
                        call.cName(),
                        parameters,
                        arguments,
                        call.ordinal(),
                        call.fails(),
                        call.isDataPath());
    }

    static String versionScript() {
        Map<String, List<String>> versions = new TreeMap<>();
        for (Call call : Call.values()) {
            if (call.entry() instanceof Call.Symbol(String version)) {
                versions.computeIfAbsent(version, _ -> new ArrayList<>()).add(call.cName());
            }
        }
        for (Symbols.Group group : Symbols.ALL) {
            versions.computeIfAbsent(group.version(), _ -> new ArrayList<>()).addAll(group.names());
        }
        StringBuilder script = new StringBuilder();
        versions.forEach((version, names) ->
                script.append("%s {\n    %s;\n};\n".formatted(version, String.join(";\n    ", names))));
        return script.toString();
    }
}
