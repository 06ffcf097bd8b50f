package io.jrxe.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every block of Java in the manual is a whole source file. All of them compile, and the README's run. */
class DocumentationTest {
    private static final Path ROOT = Path.of("..");
    private static final Path README = ROOT.resolve("README.md");

    @TempDir
    Path folder;

    static List<ManualBlock> everyBlock() throws IOException {
        List<ManualBlock> blocks = new ArrayList<>(readmeBlocks());
        try (var pages = Files.list(ROOT.resolve("docs"))) {
            for (Path page : pages.filter(file -> file.toString().endsWith(".md"))
                    .sorted()
                    .toList()) {
                blocks.addAll(ManualBlock.of(page));
            }
        }
        return blocks;
    }

    static List<ManualBlock> readmeBlocks() throws IOException {
        return ManualBlock.of(README);
    }

    @ParameterizedTest
    @MethodSource("everyBlock")
    void blockCompiles(ManualBlock block) throws IOException {
        block.compile(folder);
    }

    @ParameterizedTest
    @MethodSource("readmeBlocks")
    void readmeProgramPrintsWhatItsCommentsSayAndNothingElse(ManualBlock block) throws Exception {
        List<String> promised = Pattern.compile("// prints (.*)")
                .matcher(block.code())
                .results()
                .map(match -> match.group(1))
                .toList();
        assertThat(promised)
                .as("comments of the form '// prints TEXT' in %s", block)
                .isNotEmpty();
        try (var program = new Program(block.save(folder).toString())) {
            assertThat(program.finish()).isEqualTo(promised);
        }
    }
}
