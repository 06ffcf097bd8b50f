package io.jrxe.abi;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.abi.launch.RxeProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RxeProviderTest {
    @TempDir
    Path root;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "usr/lib/x86_64-linux-gnu/libibverbs/librxe-rdmav34.so",
                "usr/lib64/libibverbs/librxe-rdmav57.so",
                "usr/local/lib/libibverbs/librxe-rdmav59.so",
                "build/lib/librxe-rdmav59.so",
                "conda/lib/libibverbs/librxe-rdmav59.so",
                "etc/libibverbs.d/rxe.driver"
            })
    void isFoundWhereItIsUsuallyInstalled(String file) throws IOException {
        create("usr/lib64/libibverbs/libmlx5-rdmav57.so");
        assertThat(isInstalled()).isFalse();

        create(file);

        assertThat(isInstalled()).isTrue();
    }

    @Test
    void theConfigurationOfARemovedDebianPackageDoesNotCount() throws IOException {
        create("etc/debian_version");
        create("etc/libibverbs.d/rxe.driver");

        assertThat(isInstalled()).isFalse();
    }

    private boolean isInstalled() {
        return RxeProvider.isInstalled(
                root,
                Map.of("LD_LIBRARY_PATH", root + "/none::" + root + "/build/lib", "CONDA_PREFIX", root + "/conda"));
    }

    private void create(String file) throws IOException {
        Files.createDirectories(root.resolve(file).getParent());
        Files.createFile(root.resolve(file));
    }
}
