package io.jrxe.abi.c;

import static io.jrxe.abi.c.Memory.ALL;
import static io.jrxe.abi.c.Memory.checked;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

/**
 * A member of a C struct, read and written through the struct's address. A null address fails with EINVAL. The
 * implementations are records, so that the JIT compiler treats their offsets as constants.
 */
public sealed interface Field {
    /** The target of an {@code int *}. */
    I32 INT = new I32(0);

    /** The target of a pointer to a pointer, or to any other 64-bit value. */
    I64 LONG = new I64(0);

    int offset();

    record U8(int offset) implements Field {
        public int get(long struct) {
            return Byte.toUnsignedInt(ALL.get(JAVA_BYTE, checked(struct) + offset));
        }

        public void set(long struct, int value) {
            ALL.set(JAVA_BYTE, checked(struct) + offset, (byte) value);
        }
    }

    record U16(int offset) implements Field {
        public int get(long struct) {
            return Short.toUnsignedInt(ALL.get(JAVA_SHORT_UNALIGNED, checked(struct) + offset));
        }

        public void set(long struct, int value) {
            ALL.set(JAVA_SHORT_UNALIGNED, checked(struct) + offset, (short) value);
        }
    }

    record I32(int offset) implements Field {
        public int get(long struct) {
            return ALL.get(JAVA_INT_UNALIGNED, checked(struct) + offset);
        }

        public void set(long struct, int value) {
            ALL.set(JAVA_INT_UNALIGNED, checked(struct) + offset, value);
        }
    }

    /** A pointer, a size or a 64-bit number. */
    record I64(int offset) implements Field {
        public long get(long struct) {
            return ALL.get(JAVA_LONG_UNALIGNED, checked(struct) + offset);
        }

        public void set(long struct, long value) {
            ALL.set(JAVA_LONG_UNALIGNED, checked(struct) + offset, value);
        }
    }

    /** Big-endian. Every supported host is little-endian. */
    record Be16(int offset) implements Field {
        public int get(long struct) {
            return Character.reverseBytes((char) new U16(offset).get(struct));
        }

        public void set(long struct, int value) {
            new U16(offset).set(struct, Character.reverseBytes((char) value));
        }
    }

    record Be64(int offset) implements Field {
        public void set(long struct, long value) {
            new I64(offset).set(struct, Long.reverseBytes(value));
        }
    }

    /** An array or struct inside a struct. */
    record Embedded(int offset, int bytes) implements Field {
        /** Returns its address. */
        public long in(long struct) {
            return checked(struct) + offset;
        }

        public byte[] get(long struct) {
            return Memory.read(in(struct), bytes);
        }

        public void set(long struct, byte[] value) {
            Memory.write(in(struct), value);
        }

        public void setText(long struct, String text) {
            Memory.at(in(struct), bytes).setString(0, text);
        }
    }
}
