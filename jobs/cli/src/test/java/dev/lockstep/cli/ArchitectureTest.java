package dev.lockstep.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** Holds the module boundaries. It is here because this module has all the others on its class path. */
class ArchitectureTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("dev.lockstep");

    @Test
    void theCoreKnowsNoFlinkKafkaOrJdbc() {
        forbid("dev.lockstep.core..", "org.apache.flink..", "org.apache.kafka..", "java.sql..");
    }

    @Test
    void nothingOutsideAWarehouseModuleKnowsItsDialect() {
        for (String warehouse : new String[] {"dev.lockstep.clickhouse..", "dev.lockstep.databricks.."}) {
            noClasses()
                    .that()
                    .resideOutsideOfPackage(warehouse)
                    .should()
                    .dependOnClassesThat()
                    .resideInAPackage(warehouse)
                    .check(CLASSES);
            forbid(
                    warehouse,
                    "org.apache.flink..",
                    "org.apache.kafka..",
                    "dev.lockstep.core.state..",
                    "dev.lockstep.core.schedule..");
        }
    }

    @Test
    void theJobHasNothingEmbeddedAndItsClientNoFlink() {
        forbid("dev.lockstep.pipeline..", "dev.lockstep.embedded..");
        forbid("dev.lockstep.pipeline.client..", "org.apache.flink..");
        forbid("dev.lockstep.pipeline.kafka..", "org.apache.flink..");
    }

    @Test
    void theFoldAndThePlannersHaveNoClock() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "dev.lockstep.core.state..",
                        "dev.lockstep.core.planning..",
                        "dev.lockstep.core.schedule..",
                        "dev.lockstep.clickhouse.materialization..",
                        "dev.lockstep.clickhouse.catchup..",
                        "dev.lockstep.*.plan..")
                .should()
                .callMethod(Instant.class, "now")
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .dependOnClassesThat()
                .resideInAnyPackage("java.sql..", "java.nio.file..")
                .check(CLASSES);
    }

    private static void forbid(String from, String... to) {
        noClasses()
                .that()
                .resideInAPackage(from)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(to)
                .check(CLASSES);
    }
}
