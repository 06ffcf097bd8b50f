package io.jrxe.tools.json;

import java.io.IOException;
import java.util.Collection;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Writes maps, lists, strings, numbers and booleans as JSON. The output is ASCII, and safe inside a script element. */
public final class Json {
    private Json() {}

    /** An object with its members in the order given: a name, its value, the next name, and so on. */
    public static Map<String, Object> object(Object... namesAndValues) {
        var members = new LinkedHashMap<String, Object>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            members.put((String) namesAndValues[i], namesAndValues[i + 1]);
        }
        return members;
    }

    public static void write(Object value, Appendable out) throws IOException {
        switch (value) {
            case Map<?, ?> members -> writeAll(members.entrySet(), '{', '}', out);
            case List<?> elements -> writeAll(elements, '[', ']', out);
            case Map.Entry<?, ?> member -> {
                writeString(member.getKey().toString(), out);
                write(member.getValue(), out.append(':'));
            }
            case Number _, Boolean _ -> out.append(value.toString());
            default -> writeString(value.toString(), out);
        }
    }

    private static void writeAll(Collection<?> values, char open, char close, Appendable out) throws IOException {
        out.append(open);
        String separator = "";
        for (Object value : values) {
            write(value, out.append(separator));
            separator = ",";
        }
        out.append(close);
    }

    private static void writeString(String text, Appendable out) throws IOException {
        out.append('"');
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == '"' || c == '\\') {
                out.append('\\').append(c);
            } else if (c < ' ' || c > '~' || c == '<') {
                out.append("\\u").append(HexFormat.of().toHexDigits(c));
            } else {
                out.append(c);
            }
        }
        out.append('"');
    }
}
