package dev.lockstep.databricks.plan;

import static dev.lockstep.databricks.Fixtures.check;
import static dev.lockstep.databricks.Fixtures.masked;
import static dev.lockstep.databricks.Fixtures.notNull;
import static dev.lockstep.databricks.Fixtures.primaryKey;
import static dev.lockstep.databricks.Fixtures.tested;
import static dev.lockstep.databricks.plan.Scene.reference;
import static dev.lockstep.databricks.plan.Scene.sql;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.testing.Models;
import dev.lockstep.databricks.sql.Actions;
import dev.lockstep.databricks.traits.Check;
import dev.lockstep.databricks.traits.Policy;
import dev.lockstep.databricks.traits.Property;
import dev.lockstep.databricks.traits.Tag;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Plan;
import dev.lockstep.events.Severity;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** One case for each way of making or remaking a table. */
class RebuildTest {
    private static final String COLUMNS = "id int, email string";

    private static Models users(String sql) {
        return Models.table("main.shop.users", sql);
    }

    @Test
    void aPlainTableIsCreatedInOneStatement() {
        Plan plan = new Scene().gives(COLUMNS).apply(users("q -- why").build());

        assertThat(sql(plan)).containsExactly("CREATE TABLE users USING DELTA TBLPROPERTIES (<DONE>) AS q");
        assertThat(plan.getOutcome()).isEqualTo(Outcome.CREATED);
        assertThat(plan.getBuild()).isEqualTo("new");
    }

    @Test
    void theFirstRowsAreCheckedBeforeTheTableExists() {
        ModelDefinition model =
                users("q").config("constraints", List.of(primaryKey("ID"))).build();

        assertThat(sql(new Scene().gives("Id int, email string").apply(model)))
                .containsExactly(
                        "CREATE TABLE users USING DELTA TBLPROPERTIES (<BUILT>) AS SELECT CASE WHEN id IS NULL THEN"
                                + " raise_error('lockstep: rows break NOT NULL on id;') ELSE Id END AS Id, email FROM (q) AS model",
                        "ALTER TABLE users ALTER COLUMN Id SET NOT NULL",
                        "ALTER TABLE users ADD CONSTRAINT users_primary_key_# PRIMARY KEY (Id)",
                        "<DONE>");
    }

    @Test
    void aMaskedTableHasItsMaskBeforeItsRowsAndItsNameAfterThem() {
        assertThat(sql(new Scene()
                        .gives(COLUMNS)
                        .apply(users("q").with(masked("email", "hide")).build())))
                .containsExactly(
                        "CREATE OR REPLACE TABLE users__lockstep_c1a1 USING DELTA TBLPROPERTIES (<WRITING>) AS SELECT * FROM (q) AS model LIMIT 0",
                        "ALTER TABLE users__lockstep_c1a1 ALTER COLUMN email SET MASK hide",
                        "INSERT OVERWRITE users__lockstep_c1a1 BY NAME q",
                        "<DONE>",
                        "ALTER TABLE users__lockstep_c1a1 RENAME TO users");
    }

    @Test
    void anUnchangedApplyAsksAndWritesNothing() {
        ModelDefinition model =
                users("q").config("constraints", List.of(primaryKey("id"))).build();
        Scene scene = new Scene().deployed(model, COLUMNS);

        Plan plan = scene.apply(model);

        assertThat(plan.getOutcome()).isEqualTo(Outcome.UNCHANGED);
        assertThat(plan.getBuild()).isEqualTo("old");
        assertThat(scene.asked).isEmpty();
    }

    @Test
    void anUnchangedRunOnlyOverwritesAndKeepsTheBuild() {
        ModelDefinition model = users("q")
                .config("constraints", List.of(primaryKey("id"), check("id > 0")))
                .build();

        Plan plan = new Scene().deployed(model, COLUMNS).run(model);

        assertThat(sql(plan)).containsExactly("INSERT OVERWRITE users BY NAME q");
        assertThat(plan.getOutcome()).isEqualTo(Outcome.REFRESHED);
        assertThat(plan.getBuild()).isEqualTo("old");
    }

    @Test
    void aNewQueryOrParentOverwritesInPlace() {
        Scene scene = new Scene().deployed(users("q").build(), COLUMNS);
        assertThat(sql(scene.apply(users("q2").build())))
                .containsExactly("<WRITING>", "INSERT OVERWRITE users BY NAME q2", "<DONE>");

        scene.parents = "rebuilt";
        assertThat(scene.apply(users("q").build()).getReason()).isEqualTo("parent changed");
    }

    @Test
    void aNewRuleIsCheckedByTheOverwriteAndDeclaredAfterIt() {
        Scene scene = new Scene().deployed(users("q").build(), COLUMNS);

        assertThat(sql(scene.apply(users("q2")
                        .config("constraints", List.of(check("id > 0")))
                        .build())))
                .containsExactly(
                        "<WRITING>",
                        "INSERT OVERWRITE users BY NAME SELECT CASE WHEN (id > 0) IS NOT TRUE THEN raise_error('lockstep: rows"
                                + " break CHECK (id > 0);') ELSE id END AS id, email FROM (q2) AS model",
                        "ALTER TABLE users ADD CONSTRAINT users_check_# CHECK (id > 0)",
                        "<DONE>");
    }

    @Test
    void anOldRuleGoesInTheSameCommitAsTheOldRows() {
        Scene scene = new Scene()
                .deployed(
                        users("q")
                                .config("constraints", List.of(notNull("email")))
                                .build(),
                        COLUMNS);

        assertThat(sql(scene.apply(users("q2").build())))
                .containsExactly("CREATE OR REPLACE TABLE users USING DELTA TBLPROPERTIES (<BUILT>) AS q2");
    }

    @Test
    void addedColumnsComeInTheSameCommit() {
        Plan plan = new Scene()
                .deployed(users("q").build(), COLUMNS)
                .gives(COLUMNS + ", age int")
                .apply(users("q2").build());

        assertThat(sql(plan)).contains("INSERT WITH SCHEMA EVOLUTION OVERWRITE users BY NAME q2");
        assertThat(plan.getReason()).isEqualTo("query changed, column age added");
    }

    @Test
    void aReplaceKeepsWhatOthersAddedAndAnyLaterPlanPutsItBack() {
        ModelDefinition before =
                users("q").config("constraints", List.of(primaryKey("id"))).build();
        ModelDefinition after =
                users("q2").config("constraints", List.of(primaryKey("id"))).build();
        ModelDefinition child = Models.table("main.crm.leads", "x").build();
        Scene scene = new Scene()
                .deployed(before, COLUMNS, new Check("theirs", "id < 100"), new Property("owner.team", "crm"))
                .unmarked(child, "user_id int", reference("leads_fk", "user_id", "main.shop.users", "id"))
                .gives("id int");

        Plan replace = scene.apply(after);

        assertThat(sql(replace))
                .singleElement()
                .asString()
                .startsWith(
                        "CREATE OR REPLACE TABLE users USING DELTA TBLPROPERTIES (<BUILT>, 'owner.team' = 'crm') AS")
                .contains("id IS NULL", "(id < 100) IS NOT TRUE");
        assertThat(replace.getContinues()).isTrue();
        assertThat(replace.getAlters()).containsExactly(child.getRelation());

        scene.leftBy(replace.getSteps().get(0), after, "id int", new Property("owner.team", "crm"))
                .unmarked(child, "user_id int");
        assertThat(sql(scene.apply(after)))
                .containsExactly(
                        "ALTER TABLE users ALTER COLUMN id SET NOT NULL",
                        "ALTER TABLE users ADD CONSTRAINT theirs CHECK (id < 100)",
                        "ALTER TABLE users ADD CONSTRAINT users_primary_key_# PRIMARY KEY (id)",
                        "ALTER TABLE main.crm.leads ADD CONSTRAINT leads_fk FOREIGN KEY (user_id) REFERENCES users (id)",
                        "<DONE>");
    }

    @Test
    void aNewMaskIsSetBeforeTheRowsAndAnOldOneDroppedAfterThem() {
        Scene scene =
                new Scene().deployed(users("q").with(masked("email", "hide")).build(), COLUMNS);

        assertThat(sql(scene.apply(users("q2").with(masked("id", "blur")).build())))
                .containsExactly(
                        "<WRITING>",
                        "ALTER TABLE users ALTER COLUMN id SET MASK blur",
                        "INSERT OVERWRITE users BY NAME q2",
                        "ALTER TABLE users ALTER COLUMN email DROP MASK",
                        "<DONE>");
    }

    @Test
    void aCheckOnAMaskedTableIsPartOfEveryWrite() {
        ModelDefinition plain =
                users("q").config("constraints", List.of(check("id > 0"))).build();
        ModelDefinition model = users("q")
                .config("constraints", List.of(check("id > 0")))
                .with(masked("email", "hide"))
                .build();

        Plan plan = new Scene().deployed(plain, COLUMNS).run(model);

        assertThat(sql(plan))
                .hasSize(4)
                .containsSubsequence(
                        "ALTER TABLE users DROP CONSTRAINT IF EXISTS users_check",
                        "ALTER TABLE users ALTER COLUMN email SET MASK hide");
        assertThat(sql(plan).get(3)).startsWith("INSERT OVERWRITE").contains("(id > 0) IS NOT TRUE");
        assertThat(plan.getNotes()).singleElement().asString().contains("no CHECK beside a mask");
    }

    @Test
    void testsRunOnStagingWhichIsThenPublished() {
        Scene scene = new Scene().deployed(users("q").build(), COLUMNS);
        ModelDefinition model = users("q2").with(tested("not_null", "id")).build();

        List<String> steps = sql(scene.apply(model));

        assertThat(steps.get(0))
                .startsWith("CREATE OR REPLACE TABLE users__lockstep_c1a1")
                .endsWith("AS q2");
        assertThat(steps.get(1)).startsWith("SELECT count(*)").contains("users__lockstep_c1a1");
        assertThat(steps.subList(2, steps.size()))
                .containsExactly(
                        "<WRITING>",
                        "INSERT OVERWRITE users BY NAME SELECT * FROM users__lockstep_c1a1",
                        "<DONE>",
                        "DROP TABLE IF EXISTS users__lockstep_c1a1");
        scene.options.setTest(false);
        assertThat(sql(scene.apply(model))).hasSize(3);
    }

    @Test
    void rowsThatSomeoneElseHasMaskedAreNeverStaged() {
        Scene scene = new Scene()
                .deployed(users("q").build(), COLUMNS, new Policy("email", List.of("main", "hr", "hide"), List.of()));

        assertThat(sql(scene.apply(users("q2").with(tested("not_null", "id")).build())))
                .hasSize(4)
                .noneMatch(statement -> statement.contains("__lockstep_") || statement.contains("MASK"));
    }

    @Test
    void aMaskOnANewColumnIsHeldForItsMomentOfNulls() {
        Scene scene = new Scene().deployed(users("q").build(), "id int").gives(COLUMNS);

        Plan plan = scene.apply(users("q2").with(masked("email", "hide")).build());

        assertThat(plan.getHold()).contains("readers would see NULL");
        assertThat(sql(plan))
                .containsExactly(
                        "<WRITING>",
                        "ALTER TABLE users ADD COLUMNS (email string)",
                        "ALTER TABLE users ALTER COLUMN email SET MASK hide",
                        "INSERT OVERWRITE users BY NAME q2",
                        "<DONE>");
    }

    @Test
    void retypingAMaskedColumnIsHeldUntilAskedFor() {
        Scene scene = new Scene()
                .deployed(users("q").with(masked("email", "hide")).build(), COLUMNS)
                .gives("id int, email binary");
        ModelDefinition model = users("q2").with(masked("email", "hide")).build();

        Plan plan = scene.apply(model);

        assertThat(plan.getHold()).contains("uses email", "identity and history would be lost");
        assertThat(plan.getSeverity()).isEqualTo(Severity.DESTRUCTIVE);
        assertThat(sql(plan))
                .endsWith("<DONE>", "DROP TABLE IF EXISTS users", "ALTER TABLE users__lockstep_c1a1 RENAME TO users");
        scene.options.setFullRefresh(true);
        assertThat(scene.apply(model).getHold()).isNull();
    }

    @Test
    void partitioningChangesInPlaceButNotAwayFromClustering() {
        ModelDefinition partitioned = users("q").config("partition_by", "ID").build();

        assertThat(sql(new Scene().deployed(users("q").build(), COLUMNS).apply(partitioned)))
                .containsExactly(
                        "CREATE OR REPLACE TABLE users USING DELTA PARTITIONED BY (id) TBLPROPERTIES (<BUILT>) AS q");
        assertThat(new Scene()
                        .deployed(users("q").config("liquid_clustered_by", "id").build(), COLUMNS)
                        .apply(partitioned)
                        .getHold())
                .contains("a clustered table cannot become a partitioned one");
    }

    @Test
    void aReplacementThatFailsAfterTheDropIsCarriedThrough() {
        ModelDefinition view = Models.view("main.shop.users", "q").build();
        Scene scene = new Scene().deployed(view, COLUMNS, new Tag("", "team", "crm"));
        Plan plan = scene.apply(users("q").build());
        assertThat(plan.getHold()).contains("a view cannot become a table in place");

        assertThat(sql(plan)).contains("ALTER TABLE users__lockstep_c1a1 SET TAGS ('team' = 'crm')");

        scene.without(view).stagedBy(plan.getSteps().get(0));
        assertThat(sql(scene.apply(users("q").build()))).startsWith("DROP TABLE IF EXISTS users__lockstep_c1a1");
        scene.stagedBy(plan.getSteps().get(2));
        assertThat(sql(scene.apply(users("q").build())))
                .containsExactly("ALTER TABLE users__lockstep_c1a1 RENAME TO users");
        scene.milestones = Set.of(Creation.VACATED);
        assertThat(sql(scene.abandon(users("q").build())))
                .containsExactly("ALTER TABLE users__lockstep_c1a1 RENAME TO users");
    }

    @Test
    void anInterruptedOverwriteIsRedoneEvenIfTheEditIsUndone() {
        ModelDefinition model = users("q").build();
        Scene scene = new Scene().deployed(model, COLUMNS);
        scene.leftBy(scene.apply(users("q2").build()).getSteps().get(0), model, COLUMNS);

        assertThat(sql(scene.apply(model))).containsExactly("INSERT OVERWRITE users BY NAME q", "<DONE>");

        scene.milestones = Set.of(Job.OPENED);
        assertThat(sql(scene.answering(Actions.LAST_OPERATION, List.of(List.of("WRITE")))
                        .abandon(model)))
                .isEmpty();
        assertThat(sql(scene.answering(Actions.LAST_OPERATION, List.of(List.of("SET TBLPROPERTIES")))
                        .abandon(model)))
                .containsExactly("<DONE>");
    }

    @Test
    void aTableOfTheRightShapeIsAdoptedUnlessItsParentWasJustRebuilt() {
        ModelDefinition model = users("q").build();
        Scene scene = new Scene().unmarked(model, "id int, email varchar(80)").gives(COLUMNS);

        assertThat(scene.apply(model).getOutcome()).isEqualTo(Outcome.ADOPTED);
        assertThat(sql(scene.apply(model))).containsExactly("<DONE>");
        scene.upstreamChanged = true;
        assertThat(scene.apply(model).getOutcome()).isEqualTo(Outcome.REBUILT);
    }

    @Test
    void aViewIsAlteredWhenItsTextOrItsInputsColumnsChange() {
        ModelDefinition view = Models.view("main.shop.users", "select * from t").build();
        Scene scene = new Scene().deployed(view, COLUMNS);

        assertThat(sql(scene.run(Models.view("main.shop.users", "(SELECT *\r\nFROM `t`);")
                        .build())))
                .isEmpty();
        assertThat(sql(scene.apply(
                        Models.view("main.shop.users", "select * from u").build())))
                .containsExactly("ALTER VIEW users AS select * from u", "<DONE>");
        scene.gives(COLUMNS + ", age int").parents = "rebuilt";
        assertThat(sql(scene.apply(view)))
                .containsExactly("<WRITING>", "ALTER VIEW users AS select * from t", "<DONE>");
    }

    @Test
    void aViewThatStaysIsTestedWheneverItsRowsMayHaveChanged() {
        ModelDefinition view = Models.view("main.shop.users", "q")
                .with(tested("not_null", "id"))
                .build();
        String test = "SELECT count(*) FROM (SELECT * FROM users AS tested WHERE (id) IS NULL) AS failures";
        Scene scene = new Scene().deployed(view, COLUMNS);

        assertThat(sql(scene.apply(view))).isEmpty();
        assertThat(sql(scene.run(view))).containsExactly(test);
        assertThat(scene.run(view).getOutcome()).isEqualTo(Outcome.UNCHANGED);
        scene.parents = "rebuilt";
        assertThat(sql(scene.apply(view))).containsExactly(test);
        assertThat(sql(scene.unmarked(view, COLUMNS).apply(view))).containsExactly(test, "<DONE>");
    }

    @Test
    void aPreviewBelowAnUnbuiltParentGuesses() {
        Scene scene = new Scene().refusing(Actions.COLUMNS, "[TABLE_OR_VIEW_NOT_FOUND]");
        scene.provisional = true;

        assertThat(sql(scene.apply(users("q")
                        .config("constraints", List.of(primaryKey("id")))
                        .build())))
                .contains("ALTER TABLE users ADD CONSTRAINT users_primary_key_# PRIMARY KEY (id)");
    }
}
