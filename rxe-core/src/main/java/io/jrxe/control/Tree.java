package io.jrxe.control;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A message of the control socket: named numbers, booleans, texts, lists and other trees. Its two ends may be of
 * different releases, so the encoding never changes, and a reader passes over members that it does not know.
 *
 * @param members mutable, in their order
 */
public record Tree(Map<String, Object> members) {
    private static final int MAX_TEXT_BYTES = 1 << 20;
    private static final int MAX_DEPTH = 32;

    public Tree() {
        this(new LinkedHashMap<>());
    }

    /** Adds or replaces a member, and returns this. */
    public Tree with(String name, Object value) {
        members.put(name, value);
        return this;
    }

    public boolean has(String name) {
        return members.containsKey(name);
    }

    /** Returns 0 if there is no such number. */
    public long number(String name) {
        return members.get(name) instanceof Number number ? number.longValue() : 0;
    }

    /** Returns an empty text if there is no such member. */
    public String text(String name) {
        return members.getOrDefault(name, "").toString();
    }

    /** Returns an empty tree if there is no such member. */
    public Tree tree(String name) {
        return treeOf(members.get(name));
    }

    public List<?> list(String name) {
        return members.get(name) instanceof List<?> list ? list : List.of();
    }

    public List<Tree> trees(String name) {
        return list(name).stream().map(Tree::treeOf).toList();
    }

    @SuppressWarnings("unchecked") // Every map that is read has texts as its keys.
    private static Tree treeOf(@Nullable Object value) {
        return value instanceof Map<?, ?> map ? new Tree((Map<String, Object>) map) : new Tree();
    }

    void send(SocketChannel channel) throws IOException {
        var out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(channel)));
        write(members, out);
        out.flush();
    }

    static Tree receive(SocketChannel channel) throws IOException {
        return treeOf(read(new DataInputStream(new BufferedInputStream(Channels.newInputStream(channel))), MAX_DEPTH));
    }

    private static void write(Object value, DataOutputStream out) throws IOException {
        switch (value) {
            case Number number -> {
                out.write('n');
                out.writeLong(number.longValue());
            }
            case Boolean flag -> out.write(flag ? 't' : 'f');
            case List<?> list -> {
                out.write('l');
                out.writeInt(list.size());
                for (Object element : list) {
                    write(element, out);
                }
            }
            case Map<?, ?> map -> {
                out.write('m');
                out.writeInt(map.size());
                for (Map.Entry<?, ?> member : map.entrySet()) {
                    out.writeUTF(member.getKey().toString());
                    write(member.getValue(), out);
                }
            }
            default -> {
                byte[] text = value.toString().getBytes(StandardCharsets.UTF_8);
                out.write('s');
                out.writeInt(text.length);
                out.write(text);
            }
        }
    }

    private static Object read(DataInputStream in, int levelsLeft) throws IOException {
        return switch (levelsLeft > 0 ? in.readByte() : 0) {
            case 'n' -> in.readLong();
            case 't' -> true;
            case 'f' -> false;
            case 's' -> new String(in.readNBytes(Math.clamp(in.readInt(), 0, MAX_TEXT_BYTES)), StandardCharsets.UTF_8);
            case 'l' -> {
                List<Object> list = new ArrayList<>();
                for (int left = in.readInt(); left > 0; left--) {
                    list.add(read(in, levelsLeft - 1));
                }
                yield list;
            }
            case 'm' -> {
                Map<String, Object> map = new LinkedHashMap<>();
                for (int left = in.readInt(); left > 0; left--) {
                    map.put(in.readUTF(), read(in, levelsLeft - 1));
                }
                yield map;
            }
            default -> throw new IOException("The bytes are not a message of jrxe's.");
        };
    }
}
