package dev.lockstep.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.testing.Deployments;
import dev.lockstep.core.testing.Models;
import dev.lockstep.deploy.rig.Shipped;
import dev.lockstep.deploy.rig.Site;
import dev.lockstep.deploy.rig.Waiting;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A rule on a metric or label that does not exist would never fire, and nothing would say so. */
@ExtendWith(Site.Shared.class)
class AlertRulesTest {
    private static final Pattern SELECTOR = Pattern.compile("(?:by \\((\\w+)\\).*?)?(flink_\\w+)\\{(.*?)}");

    @Test
    void everyRuleSelectsASeriesThatTheJobReports(Site site) {
        site.await(site.submit(
                Deployments.apply(Models.view("marts.measured", "SELECT 1").build())));
        List<String> rules = Shipped.yaml("deploy/prometheus/alerts.yml").findValuesAsText("expr");

        assertThat(rules).isNotEmpty();
        Waiting.await("a series for each rule")
                .untilAsserted(() -> assertThat(rules).allMatch(rule -> selectsSomething(rule, site)));
    }

    private static boolean selectsSomething(String rule, Site site) {
        var selector = SELECTOR.matcher(rule).results().findFirst().orElseThrow();
        return site.series().stream()
                .anyMatch(series -> series.startsWith(selector.group(2) + "{")
                        && Arrays.stream(selector.group(3).split(", ")).allMatch(series::contains)
                        && (selector.group(1) == null || series.contains(selector.group(1) + "=")));
    }
}
