package dev.lockstep.dbt;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.events.DeploymentModel;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SelectionTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            loans members                  |                | loans members
            +long_loans_feed               |                | long_loans long_loans_feed
            recent+                        |                | fines loans
            recent+1                       |                | loans
            @long_loans                    |                | long_loans long_loans_feed
            tag:mart                       | tag:money      | loans long_loans
            tag:mart,source:desk.loans+    |                | fines loans
            tag:raw+1                      |                | long_loans_feed members
            path:models/marts/daily/       |                | fines
            models/*/l*.sql                |                | loans long_loans long_loans_feed
            fines.sql                      |                | fines
            path:models/marts/schema.yaml  |                | fines loans
            marts.daily library.staging    |                | fines members
            marts.*                        |                | fines loans long_loans
            config.materialized:table      |                | fines long_loans
                                           | marts          | long_loans_feed members
            """)
    void selectsAsDbtDoes(String select, String exclude, String expected) {
        Sample sample = Sample.copyOf("library", folder);
        sample.select = select == null ? List.of() : List.of(select);
        sample.exclude = exclude == null ? List.of() : List.of(exclude);

        assertThat(sample.read().models())
                .hasSize(5)
                .filteredOn(DeploymentModel::getSelected)
                .extracting(each -> each.getModel().getName())
                .containsExactlyInAnyOrder(expected.split(" "));
    }

    @Test
    void aSelectorThatMatchesNothingIsNeverSilent() {
        Sample sample = Sample.copyOf("library", folder);
        sample.select = List.of("loan");
        sample.refusal().hasMessageStartingWith("--select loan matches nothing");
        sample.select = List.of("loan", "fines");
        assertThat(sample.read().notes()).contains("Selectors that match nothing: loan");
        sample.select = List.of("state:modified+");
        sample.refusal().hasMessageStartingWith("the selector method state: is not supported");
    }
}
