package io.jrxe.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.daemon.abi.AccessBits;
import io.jrxe.daemon.abi.CEnum;
import io.jrxe.daemon.abi.CStruct;
import io.jrxe.daemon.abi.Field;
import io.jrxe.daemon.abi.Ibv;
import io.jrxe.daemon.abi.Ioctl;
import io.jrxe.daemon.abi.RdmaCm;
import io.jrxe.daemon.abi.RxeAbi;
import io.jrxe.daemon.abi.Shim;
import io.jrxe.daemon.abi.Ucma;
import io.jrxe.daemon.abi.Uverbs;
import io.jrxe.daemon.linux.Errno;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpState;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Has the C compiler check the daemon's and the shim's numbers against the installed headers and protocol.h. */
class HeadersTest {
    private static final Path SHIM = Path.of("../rxe-native/src/main/c/shim").toAbsolutePath();

    /** What is newer than the headers of Debian 12. */
    private static final Set<String> TOO_NEW =
            Set.of("Since45", "Since60", "FLUSH_GLOBAL", "FLUSH_PERSISTENT", "WRITE_CM_EVENT");

    // These two define the same names.
    private static final String KERNELS_CM = "#include <rdma/rdma_user_cm.h>\n";
    private static final String LIBRARYS_CM = "#include <rdma/rdma_cma.h>\n";

    private final StringBuilder source = new StringBuilder("""
            #define _GNU_SOURCE
            #include <errno.h>
            #include <stddef.h>
            #include <netinet/in.h>
            #include <infiniband/verbs.h>
            #include <rdma/ib_user_verbs.h>
            #include <rdma/ib_user_ioctl_cmds.h>
            #include <rdma/rdma_user_ioctl.h>
            #include <rdma/rdma_user_rxe.h>
            #include "protocol.h"
            #define BYTES(type, member) sizeof(((struct type *) 0)->member)
            """);

    private static List<Class<?>> nestedClasses() {
        return Stream.of(Uverbs.class, Ioctl.class, Ucma.class, RxeAbi.class, Shim.class, RdmaCm.class, Ibv.class)
                .flatMap(family -> Arrays.stream(family.getClasses()))
                .filter(nested -> !TOO_NEW.contains(nested.getSimpleName()))
                .toList();
    }

    @Test
    void structsHaveTheHeadersSizesAndMembers() throws Exception {
        source.append(KERNELS_CM);
        for (Class<?> struct : nestedClasses()) {
            if (!struct.isEnum()) {
                assertThat(struct).hasAnnotation(CStruct.class);
                claimLayout(struct, struct.getAnnotation(CStruct.class).value());
            }
        }
        assertThat(source).contains("offsetof(struct rxe_send_wqe, wr.wr.atomic.rkey)");
        compile().succeeds();
    }

    private void claimLayout(Class<?> struct, String type) throws ReflectiveOperationException {
        for (var constant : struct.getFields()) {
            if (constant.get(null) instanceof Field(String member, int offset, int bytes)) {
                claim("offsetof(struct %s, %s)".formatted(type, member), offset);
                claim("BYTES(%s, %s)".formatted(type, member), bytes);
            } else {
                assertThat(constant.getName()).isEqualTo("BYTES");
                claim("sizeof(struct %s)".formatted(type), constant.get(null));
            }
        }
    }

    @Test
    void aWrongOffsetWouldBeNoticed() throws Exception {
        claim("offsetof(struct jrxe_request, file)", Shim.Request.ADDRESS.offset());
        assertThat(compile().err()).contains("offsetof(struct jrxe_request, file) is not 16");
    }

    @Test
    void ordinalsAreTheHeadersValues() throws Exception {
        source.append(LIBRARYS_CM);
        for (Class<?> type : nestedClasses()) {
            if (type.isEnum()) {
                assertThat(type).hasAnnotation(CEnum.class);
                claimOrdinals(type.getAnnotation(CEnum.class).value(), (Enum<?>[]) type.getEnumConstants());
            }
        }
        claimOrdinals("IBV_QPS_", QpState.values());
        assertThat(source).contains("RDMA_CM_EVENT_TIMEWAIT_EXIT");
        compile().succeeds();
    }

    private void claimOrdinals(String prefix, Enum<?>[] constants) {
        for (Enum<?> constant : constants) {
            claim(prefix + constant.name(), constant.ordinal());
        }
    }

    @Test
    void constantsHaveTheHeadersValues() throws Exception {
        source.append(LIBRARYS_CM);
        for (Class<?> family : List.of(Ibv.class, Ioctl.class, RdmaCm.class, Shim.class, Errno.class)) {
            for (var constant : family.getFields()) {
                claim(constant.getName(), constant.get(null));
            }
        }
        for (Mtu mtu : Mtu.values()) {
            claim("IBV_" + mtu.name(), mtu.code());
        }
        for (Access right : Access.values()) {
            if (!TOO_NEW.contains(right.name())) {
                claim("IBV_ACCESS_" + right.name().replace("WINDOW", "MW"), AccessBits.of(Set.of(right)));
            }
        }
        compile().succeeds();
    }

    @Test
    void commandsHaveTheHeadersCodes() throws Exception {
        source.append(KERNELS_CM);
        claimCodes("io.jrxe.daemon.uverbs.UverbsCommand", "IB_USER_VERBS_CMD_");
        claimCodes("io.jrxe.daemon.ucma.UcmaCommand", "RDMA_USER_CM_CMD_");
        source.append("#include <rdma/rdma_netlink.h>\n");
        claimCodes("io.jrxe.daemon.netlink.NldevCommand", "RDMA_NLDEV_CMD_");
        claimCodes("io.jrxe.daemon.netlink.NldevAttribute", "RDMA_NLDEV_ATTR_");
        compile().succeeds();
    }

    private void claimCodes(String enumName, String prefix) throws ReflectiveOperationException {
        Class<?> type = Class.forName(enumName);
        var code = type.getDeclaredField("code");
        code.setAccessible(true);
        for (Object command : type.getEnumConstants()) {
            if (!TOO_NEW.contains(command.toString())) {
                claim(
                        (prefix + command)
                                .replace("_CMD_EX_", "_EX_CMD_")
                                .replaceFirst("_ATTR_SYS_(?!IMAGE)", "_SYS_ATTR_"),
                        code.get(command));
            }
        }
    }

    @Test
    void theShimsReregistrationHasTheHeadersLayout() throws Exception {
        source.append("#define ibv_rereg_mr shim_rereg_mr\n#include \"rereg.c\"\n");
        for (String flag : List.of("CHANGE_TRANSLATION", "CHANGE_PD", "CHANGE_ACCESS", "ERR_INPUT", "ERR_CMD")) {
            claim("(int) " + flag, "IBV_REREG_MR_" + flag);
        }
        claim("(int) REREG_MR", "IB_USER_VERBS_CMD_REREG_MR");
        claimSameMembers("context", "ibv_context", "command_descriptor=cmd_fd");
        claimSameMembers("pd", "ibv_pd", "context handle");
        claimSameMembers("mr", "ibv_mr", "context pd start=addr bytes=length handle local_key=lkey remote_key=rkey");
        claimSameMembers("rereg_command", "ib_uverbs_cmd_hdr", "command in_words out_words");
        claimCommand(
                "rereg_command",
                "ib_uverbs_rereg_mr",
                "response mr_handle flags start bytes=length iova=hca_va pd_handle access=access_flags");
        compile().succeeds();
    }

    @Test
    void theShimsDoorbellAndEventHaveTheHeadersLayout() throws Exception {
        source.append("""
                enum { HEADERS_IOCTL = RDMA_VERBS_IOCTL };
                #undef RDMA_VERBS_IOCTL
                #include "files.c"
                """);
        claim("RDMA_VERBS_IOCTL", "HEADERS_IOCTL");
        claim("(int) POST_SEND", "IB_USER_VERBS_CMD_POST_SEND");
        claim("(int) EVENT_DEVICE_FATAL", "IBV_EVENT_DEVICE_FATAL");
        claimSameMembers("post_send", "ib_uverbs_cmd_hdr", "command");
        claimCommand("post_send", "ib_uverbs_post_send", "response qp_handle wr_count sge_count wqe_size");
        claimSameMembers("async_event", "ib_uverbs_async_event_desc", "element type=event_type");
        claim("sizeof(struct async_event)", "sizeof(struct ib_uverbs_async_event_desc)");
        compile().succeeds();
    }

    /** Our struct is a command's header, followed by theirs. */
    private void claimCommand(String ours, String theirs, String members) {
        claimMembersAt("sizeof(struct ib_uverbs_cmd_hdr)", ours, theirs, members);
        claim(
                "sizeof(struct %s)".formatted(ours),
                "sizeof(struct ib_uverbs_cmd_hdr) + sizeof(struct %s)".formatted(theirs));
    }

    private void claimSameMembers(String ours, String theirs, String members) {
        claimMembersAt("0", ours, theirs, members);
    }

    /** A member is one name, or {@code ours=theirs}. */
    private void claimMembersAt(String start, String ours, String theirs, String members) {
        for (String member : members.split(" ", -1)) {
            List<String> names = List.of(member.split("=", -1));
            claim(
                    "offsetof(struct %s, %s)".formatted(ours, names.getFirst()),
                    "%s + offsetof(struct %s, %s)".formatted(start, theirs, names.getLast()));
            claim(
                    "BYTES(%s, %s)".formatted(ours, names.getFirst()),
                    "BYTES(%s, %s)".formatted(theirs, names.getLast()));
        }
    }

    private void claim(String expression, Object value) {
        source.append("_Static_assert(%1$s == %2$s, \"%1$s is not %2$s\");\n".formatted(expression, value));
    }

    private Program.Outcome compile() throws Exception {
        Path claims = Files.writeString(Workspace.newFile("claims"), source);
        return Toolchain.cc(List.of("-fsyntax-only", "-I" + SHIM, "-xc", claims.toString()));
    }
}
