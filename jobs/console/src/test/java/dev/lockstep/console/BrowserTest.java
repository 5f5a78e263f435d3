package dev.lockstep.console;

import static dev.lockstep.console.Rig.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.report.Report;
import dev.lockstep.core.testing.Deployments;
import dev.lockstep.core.testing.Models;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.SchemaName;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;

class BrowserTest {
    private static final String MARKUP = "<img src=x>'\"&amp;é #?%</title>";

    @Test
    void aDeploymentIsFollowedLiveAndLeadsToItsRelations(@TempDir Path profile) throws Exception {
        try (Browser browser = Browser.open(profile);
                Rig rig = new Rig()) {
            browser.driver().get(rig.console.address());
            browser.expect("h1", "Nothing has been deployed yet");

            CompletableFuture<Void> gate = rig.gate("orders");
            String id = rig.pipeline.submit(Deployments.apply(models(1)));
            browser.expect("td .badge", "running");
            browser.click(By.linkText("apply test"));
            browser.expect(".facts > :first-child", " 3 of 5 models done");
            browser.expect("summary:has(.running) > :first-child", "orders");
            browser.click(By.cssSelector("summary:has(.running)"));

            gate.complete(null);
            rig.pipeline.await(id);
            browser.expect("h1 .badge", "succeeded");
            browser.expect(
                    ".timeline h3", found -> assertThat(found).containsExactlyInAnyOrder("raw", "shop", "reports"));
            browser.expect(".path .name", "raw.events", "shop.orders", "reports.revenue");
            browser.expect(
                    "details.slowest summary > :first-child",
                    found -> assertThat(found).containsExactlyInAnyOrder("events", "orders", "revenue"));
            browser.expect("details[open] summary > :first-child", "orders");
            browser.expect("summary:has(rect.catch_up) > :first-child", "revenue");

            Report held = rig.pipeline.deploy(Deployments.apply(models(2)));
            String changeset = held.models().stream()
                    .filter(model -> model.getOutcome() == Outcome.HELD)
                    .findFirst()
                    .orElseThrow()
                    .getChangeset();
            browser.click(By.cssSelector(".path li:nth-child(2) a"));
            browser.expect(".command code", "lockstep approve " + changeset + " --home '/Jo'\\''s home'");
            browser.expect(".neighbours .name", "raw.events", "reports.revenue");
            browser.expect("article .diff", "~ model's SQL: 1 -> 2");
            rig.pipeline.approve(changeset);
            browser.expect("article .badge", "rebuilt", "held", "created");
            browser.expect(".command");

            rig.warehouse.tamper(Models.relation("shop." + MARKUP));
            rig.pipeline.drift(new SchemaName("", "shop"));
            browser.driver().findElement(By.name("q")).sendKeys("is:drifted");
            browser.expect("td .name", "shop." + MARKUP);
            browser.click(By.cssSelector("td .name"));
            browser.expect("h1", "shop." + MARKUP + "drifted");
            browser.expect(".card.drifted h2", "It has drifted");
            browser.expect("main > p:not(.facts)", MARKUP);
            browser.expect("img");

            assertThat(browser.complaints()).isEmpty();
            assertThat(browser.requests())
                    .isNotEmpty()
                    .allSatisfy(address -> assertThat(address).startsWith(rig.console.address()));
        }
    }

    private static List<ModelDefinition> models(int version) {
        return List.of(
                table("raw.events", 1).build(),
                table("shop.orders", version, "raw.events")
                        .config("precious", true)
                        .build(),
                table("shop.returns", 1, "raw.events").build(),
                table("shop." + MARKUP, 1)
                        .with(model -> model.setDescription(MARKUP))
                        .build(),
                Models.of("materialized_view", "reports.revenue", "1")
                        .parents("shop.returns", "shop.orders")
                        .build());
    }
}
