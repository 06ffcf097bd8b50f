package io.jrxe;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.jrxe.config.Settings;
import io.jrxe.sim.Simulation;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Grh;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.cm.ConnectionParams;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ToStringTest {
    private static final Set<String> EXPORTED = Set.of(
            "io.jrxe", "io.jrxe.config", "io.jrxe.sim", "io.jrxe.verbs", "io.jrxe.verbs.cm", "io.jrxe.verbs.endpoint");
    private static final Set<Class<?>> STATIC_ONLY = Set.of(Rxe.class, Grh.class);

    @Test
    void requestsAndAttributesShowWhatIsSet() {
        assertThat(new SendRequest()
                        .write(0x1000, 0x2a)
                        .add(0, 5, 0)
                        .add(8, 3, 0)
                        .immediate(255)
                        .id(9))
                .hasToString("WRITE of 8 bytes with ID 9, at 0x1000 with key 0x2a, immediate 0xff, unsignalled");
        assertThat(new QpAttributes().sendPsn(7).state(QpState.RTS)).hasToString("QpAttributes[STATE=RTS, SEND_PSN=7]");
        assertThat(Settings.builder().strict(true).toString()).contains("strict=true", "port=4791");
        assertThat(new ConnectionParams().retryCount(3).toString()).contains(" retryCount=3");
        try (var simulation = new Simulation(1)) {
            Device device = simulation.addDevice();
            assertThat(device.limits().toString()).contains("maxInlineBytes=1024");
            assertThat(new QpSpec(QpType.UD, device.createCq(1)).sendDepth(3).toString())
                    .contains("type=UD", "sendDepth=3");
        }
    }

    @Test
    void everyObjectThatAProgramCanHoldDescribesItself() {
        List<Class<?>> held = new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests()).importPackages("io.jrxe").stream()
                        .filter(type -> isExported(type)
                                || type.getAllRawInterfaces().stream().anyMatch(ToStringTest::isExported))
                        .<Class<?>>map(JavaClass::reflect)
                        .filter(type -> !Modifier.isAbstract(type.getModifiers()) && !STATIC_ONLY.contains(type))
                        .toList();

        assertThat(held)
                .hasSizeGreaterThan(40)
                .filteredOn(ToStringTest::hasObjectsToString)
                .isEmpty();
    }

    private static boolean isExported(JavaClass type) {
        return EXPORTED.contains(type.getPackageName())
                && Modifier.isPublic(type.reflect().getModifiers());
    }

    private static boolean hasObjectsToString(Class<?> type) {
        return Stream.of(type.getMethods())
                .anyMatch(method -> method.getName().equals("toString") && method.getDeclaringClass() == Object.class);
    }
}
