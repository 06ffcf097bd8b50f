package io.jrxe.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;

/** A block of Java in the manual, which is a whole source file. */
record ManualBlock(Path page, long line, String code) {
    private static final Pattern BLOCK =
            Pattern.compile("^( *)```java\\R(.*?)^\\1```", Pattern.MULTILINE | Pattern.DOTALL);
    private static final Pattern PUBLIC_CLASS = Pattern.compile("^public (?:final )?class (\\w+)", Pattern.MULTILINE);

    static List<ManualBlock> of(Path page) throws IOException {
        String text = Files.readString(page);
        return BLOCK.matcher(text)
                .results()
                .map(match -> new ManualBlock(
                        page, text.substring(0, match.start()).lines().count() + 1, match.group(2)))
                .toList();
    }

    String className() {
        var publicClass = PUBLIC_CLASS.matcher(code);
        return publicClass.find() ? publicClass.group(1) : "Snippet";
    }

    Path save(Path folder) throws IOException {
        return Files.writeString(folder.resolve(className() + ".java"), code);
    }

    void compile(Path folder) throws IOException {
        var compiler = ToolProvider.getSystemJavaCompiler();
        var errors = new StringWriter();
        var options = List.of("-proc:none", "-d", folder.toString(), "-cp", System.getProperty("java.class.path"));
        try (var files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8)) {
            boolean compiled = compiler.getTask(
                            errors, files, null, options, null, files.getJavaFileObjects(save(folder)))
                    .call();
            assertThat(compiled).as("%s compiles:%n%s", this, errors).isTrue();
        }
    }

    @Override
    public String toString() {
        return page.getFileName() + " line " + line;
    }
}
