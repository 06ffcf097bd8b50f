package io.jrxe.abi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.jrxe.abi.c.C;
import io.jrxe.abi.c.CName;
import io.jrxe.abi.c.Call;
import io.jrxe.abi.c.Field;
import io.jrxe.abi.c.Ibv;
import io.jrxe.abi.c.Posix;
import io.jrxe.abi.c.Rdma;
import java.lang.reflect.AnnotatedElement;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks Java's offsets, constants and symbols against the installed rdma-core. */
class HeadersTest {
    private final StringBuilder source = new StringBuilder("""
            #include <netdb.h>
            #include <sys/mman.h>
            #include <rdma/rdma_verbs.h>
            """);

    @TempDir
    Path directory;

    @Test
    void membersHaveTheHeadersOffsetsAndSizes() throws Exception {
        for (var family :
                Map.of(Ibv.class, "ibv_", Rdma.class, "rdma_", Posix.class, "").entrySet()) {
            for (Class<?> struct : family.getKey().getClasses()) {
                String snakeCase = struct.getSimpleName().replaceAll("(?<=.)[A-Z]", "_$0");
                requireMembers(struct, "struct " + cName(struct, family.getValue() + snakeCase));
            }
        }
        assertThat(source).contains("offsetof(struct ibv_send_wr, wr.atomic.rkey)");
        compile().succeeds();
    }

    private void requireMembers(Class<?> struct, String type) throws ReflectiveOperationException {
        for (var constant : struct.getFields()) {
            if (constant.get(null) instanceof Field field) {
                String member = cName(constant, constant.getName());
                require("offsetof(%s, %s) == %d", type, member, field.offset());
                require("sizeof(((%s *) 0)->%s) == %d", type, member, bytes(field));
            } else {
                // Later releases append to some structs.
                require("sizeof(%s) >= %d", type, constant.get(null));
            }
        }
    }

    @Test
    void constantsHaveTheHeadersValues() throws Exception {
        for (var constant : C.class.getFields()) {
            require("%s == %d", constant.getName(), constant.get(null));
        }
        compile().succeeds();
    }

    @Test
    void functionPointersHaveTheHeadersOffsets() throws Exception {
        for (Call call : Call.values()) {
            if (call.entry() instanceof Call.Slot(Call.Table table, int offset) && call != Call.IBV_WR_FLUSH) {
                String member = call.cName().replaceFirst("ibv_(wc_)?", table == Call.Table.IBV_CONTEXT ? "ops." : "");
                String type = "struct " + table.name().toLowerCase(Locale.ROOT);
                // verbs_context grows at its start, so its members have fixed offsets from its end.
                String growth = table == Call.Table.VERBS_CONTEXT
                        ? "sizeof(%s) - %d".formatted(type, Ibv.VerbsContext.BYTES)
                        : "0";
                require("offsetof(%s, %s) == %d + %s", type, member, offset, growth);
            }
        }
        compile().succeeds();
    }

    @Test
    void aWrongOffsetWouldBeNoticed() throws Exception {
        require("offsetof(struct ibv_wc, status) == %d", Ibv.Wc.OPCODE.offset());
        assertThat(compile().err()).contains("ibv_wc");
    }

    @ParameterizedTest
    @ValueSource(strings = {"libibverbs.so.1", "librdmacm.so.1"})
    void everySymbolOfRdmaCore44IsExportedInItsVersion(String name) throws Exception {
        String theirs = Toolchain.cc("-print-file-name=" + name).succeeds().strip();
        assumeTrue(Path.of(theirs).toRealPath().toString().endsWith(".44.0"), "Another release is installed.");
        assertThat(exports(Toolchain.library().toString())).containsAll(exports(theirs));
    }

    private static List<String> exports(String library) throws Exception {
        String symbols = Toolchain.run(Map.of(), List.of("nm", "-D", "--defined-only", library))
                .succeeds();
        List<String> exports = Pattern.compile("\\w+@@\\S+")
                .matcher(symbols)
                .results()
                .map(match -> match.group())
                .toList();
        assertThat(exports).hasSizeGreaterThan(60);
        return exports;
    }

    private static String cName(AnnotatedElement element, String otherwise) {
        CName annotation = element.getAnnotation(CName.class);
        return annotation == null ? otherwise.toLowerCase(Locale.ROOT) : annotation.value();
    }

    private static int bytes(Field field) {
        return switch (field) {
            case Field.U8 _ -> 1;
            case Field.U16 _, Field.Be16 _ -> 2;
            case Field.I32 _ -> 4;
            case Field.I64 _, Field.Be64 _ -> 8;
            case Field.Embedded part -> part.bytes();
        };
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private void require(String format, Object... arguments) {
        source.append("_Static_assert(%s, \"\");\n".formatted(format.formatted(arguments)));
    }

    private Toolchain.Outcome compile() throws Exception {
        return Toolchain.cc(
                "-fsyntax-only",
                Files.writeString(directory.resolve("claims.c"), source).toString());
    }
}
