package io.jrxe.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every block of Java in the manual is a whole source file. All of them compile, and the README's run. */
class DocumentationTest {
    private static final Path ROOT = Path.of("..");
    private static final Path README = ROOT.resolve("README.md");
    private static final Pattern BLOCK =
            Pattern.compile("^( *)```java\\R(.*?)^\\1```", Pattern.MULTILINE | Pattern.DOTALL);
    private static final Pattern PUBLIC_CLASS = Pattern.compile("^public (?:final )?class (\\w+)", Pattern.MULTILINE);

    @TempDir
    Path folder;

    record Block(Path page, long line, String code) {
        @Override
        public String toString() {
            return page.getFileName() + " line " + line;
        }
    }

    static List<Block> everyBlock() throws IOException {
        List<Block> blocks = new ArrayList<>(readmeBlocks());
        try (var pages = Files.list(ROOT.resolve("docs"))) {
            for (Path page : pages.filter(file -> file.toString().endsWith(".md"))
                    .sorted()
                    .toList()) {
                blocks.addAll(blocksOf(page));
            }
        }
        return blocks;
    }

    static List<Block> readmeBlocks() throws IOException {
        return blocksOf(README);
    }

    @ParameterizedTest
    @MethodSource("everyBlock")
    void blockCompiles(Block block) throws IOException {
        var compiler = ToolProvider.getSystemJavaCompiler();
        var errors = new StringWriter();
        var options = List.of("-proc:none", "-d", folder.toString(), "-cp", System.getProperty("java.class.path"));
        try (var files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8)) {
            boolean compiled = compiler.getTask(
                            errors, files, null, options, null, files.getJavaFileObjects(save(block)))
                    .call();
            assertThat(compiled).as("%s compiles:%n%s", block, errors).isTrue();
        }
    }

    @ParameterizedTest
    @MethodSource("readmeBlocks")
    void readmeProgramPrintsWhatItsCommentsSayAndNothingElse(Block block) throws Exception {
        List<String> promised = Pattern.compile("// prints (.*)")
                .matcher(block.code())
                .results()
                .map(match -> match.group(1))
                .toList();
        assertThat(promised)
                .as("comments of the form '// prints TEXT' in %s", block)
                .isNotEmpty();
        try (var program = new Program(save(block).toString())) {
            assertThat(program.finish()).isEqualTo(promised);
        }
    }

    private Path save(Block block) throws IOException {
        var publicClass = PUBLIC_CLASS.matcher(block.code());
        return Files.writeString(
                folder.resolve((publicClass.find() ? publicClass.group(1) : "Snippet") + ".java"), block.code());
    }

    private static List<Block> blocksOf(Path page) throws IOException {
        String text = Files.readString(page);
        return BLOCK.matcher(text)
                .results()
                .map(match ->
                        new Block(page, text.substring(0, match.start()).lines().count() + 1, match.group(2)))
                .toList();
    }
}
