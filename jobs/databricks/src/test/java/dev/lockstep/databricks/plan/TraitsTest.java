package dev.lockstep.databricks.plan;

import static dev.lockstep.databricks.Fixtures.check;
import static dev.lockstep.databricks.Fixtures.foreignKey;
import static dev.lockstep.databricks.Fixtures.primaryKey;
import static dev.lockstep.databricks.Fixtures.with;
import static dev.lockstep.databricks.plan.Scene.reference;
import static dev.lockstep.databricks.plan.Scene.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.testing.Models;
import dev.lockstep.databricks.sql.Actions;
import dev.lockstep.databricks.traits.Check;
import dev.lockstep.databricks.traits.Grant;
import dev.lockstep.databricks.traits.Key;
import dev.lockstep.databricks.traits.KeyOptions;
import dev.lockstep.databricks.traits.NotNull;
import dev.lockstep.databricks.traits.Property;
import dev.lockstep.databricks.traits.Tag;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Plan;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Changes that leave the rows alone. */
class TraitsTest {
    private static final String COLUMNS = "Id int, boss int";
    private static final Key DBTS_KEY = new Key(true, "users_pk", List.of("id"), KeyOptions.NONE);
    private static final ModelDefinition LEADS =
            Models.table("main.crm.leads", "x").build();

    private static ModelDefinition users(Object... constraints) {
        return Models.table("main.shop.users", "q")
                .config("constraints", List.of(constraints))
                .build();
    }

    private static Scene referredTo(ModelDefinition users) {
        return new Scene()
                .unmarked(LEADS, "user_id int", reference("leads_fk", "user_id", "main.shop.users", "Id"))
                .deployed(users, COLUMNS);
    }

    @Test
    void dbtsNamesAndTheServersSpellingAreAdoptedAsTheyAre() {
        ModelDefinition model = users(primaryKey("`ID`"), check("(abs(Id)!=0 AND boss == 1)"));
        Scene scene = new Scene()
                .unmarked(
                        model,
                        COLUMNS,
                        DBTS_KEY,
                        new NotNull("id"),
                        new Check("chk_1f", "ABS ( id ) <> 0 and `boss` = 1"));

        assertThat(sql(scene.apply(model))).containsExactly("<DONE>");
    }

    @Test
    void aChangedKeyDropsAndRestoresForeignKeysFromOtherSchemasByName() {
        Scene scene = referredTo(users(primaryKey("id")));
        scene.answering(
                Actions.SHOW,
                List.of(
                        List.of(
                                "CREATE TABLE leads (user_id INT, CONSTRAINT `leads_fk` FOREIGN KEY (`user_id`) REFERENCES u (`Id`) RELY)")));

        Plan plan = scene.apply(users(with(primaryKey("id"), "expression", "rely")));

        assertThat(sql(plan))
                .containsExactly(
                        "<ALTERED>",
                        "ALTER TABLE main.crm.leads DROP CONSTRAINT IF EXISTS leads_fk",
                        "ALTER TABLE users DROP CONSTRAINT IF EXISTS users_pk",
                        "ALTER TABLE users ADD CONSTRAINT users_primary_key_# PRIMARY KEY (Id) RELY",
                        "ALTER TABLE main.crm.leads ADD CONSTRAINT leads_fk FOREIGN KEY (user_id) REFERENCES users (Id) RELY",
                        "<DONE>");
        assertThat(plan.getAlters()).containsExactly(LEADS.getRelation());
        assertThat(plan.getSteps().get(1).getRelation()).isEqualTo(LEADS.getRelation());
    }

    @Test
    void theMarkAloneTellsWhichForeignKeysAreStillOwed() {
        ModelDefinition renamed = users(with(primaryKey("id"), "name", "PK_Users"));
        Scene scene = referredTo(users(primaryKey("id")));
        Plan interrupted = scene.apply(renamed);

        scene.unmarked(LEADS, "user_id int").leftBy(interrupted.getSteps().get(0), renamed, COLUMNS, new NotNull("id"));

        assertThat(sql(scene.apply(renamed)))
                .containsExactly(
                        "ALTER TABLE users ADD CONSTRAINT pk_users PRIMARY KEY (Id)",
                        "ALTER TABLE main.crm.leads ADD CONSTRAINT leads_fk FOREIGN KEY (user_id) REFERENCES users (Id)",
                        "<DONE>");
    }

    @Test
    void aKeyChangeThatWouldLoseSomeonesForeignKeyIsHeld() {
        Plan plan = referredTo(users(primaryKey("id"))).apply(users(primaryKey("id", "boss")));

        assertThat(plan.getHold()).contains("the foreign key user_id of main.crm.leads would be lost");
        assertThat(sql(plan).get(0)).startsWith("SELECT count(CASE WHEN boss IS NULL THEN raise_error");
    }

    @Test
    void aForeignKeyThatItsOwnModelGivesUpHoldsNothing() {
        ModelDefinition child = Models.table("main.crm.leads", "x")
                .config("constraints", List.of(foreignKey("user_id", "main.shop.users", "id")))
                .build();
        Scene scene = new Scene().deployed(child, "user_id int").deployed(users(primaryKey("id")), COLUMNS);

        assertThat(scene.deploying(child).apply(users()).getHold()).isNotNull();
        assertThat(scene.deploying(LEADS).apply(users()).getHold()).isNull();
    }

    @Test
    void aKeyToItselfSurvivesAChangeOfThePrimaryKey() {
        Object boss = foreignKey("boss", "users", "id");
        ModelDefinition renamed = users(with(primaryKey("id"), "name", "pk"), boss);

        assertThat(new DatabricksPlanner().validate(renamed)).isEmpty();
        assertThat(sql(new Scene()
                        .deployed(users(primaryKey("id"), boss), COLUMNS)
                        .apply(renamed)))
                .containsSubsequence(
                        "ALTER TABLE users DROP CONSTRAINT IF EXISTS users_fk",
                        "ALTER TABLE users DROP CONSTRAINT IF EXISTS users_pk",
                        "ALTER TABLE users ADD CONSTRAINT pk PRIMARY KEY (Id)",
                        "ALTER TABLE users ADD CONSTRAINT users_fk FOREIGN KEY (boss) REFERENCES users (Id)");
    }

    @Test
    void ofTwoTablesThatReferToEachOtherTheSecondAddsBothKeys() {
        ModelDefinition users = users(primaryKey("id"), foreignKey("boss", "teams", "id"));
        ModelDefinition teams = Models.table("main.shop.teams", "t")
                .config("constraints", List.of(primaryKey("id"), foreignKey("boss", "users", "id")))
                .build();
        Scene scene = new Scene().deploying(users).deploying(teams).gives(COLUMNS);
        assertThat(new DatabricksPlanner().validate(users)).containsExactly(teams.getRelation());

        Plan first = scene.apply(users);
        assertThat(sql(first)).noneMatch(statement -> statement.contains("FOREIGN KEY"));

        scene.leftBy(first.getSteps().get(first.getSteps().size() - 1), users, COLUMNS, DBTS_KEY, new NotNull("id"));
        assertThat(sql(scene.apply(teams)))
                .contains(
                        "ALTER TABLE teams ADD CONSTRAINT teams_foreign_key_# FOREIGN KEY (boss) REFERENCES users (Id)",
                        "ALTER TABLE users ADD CONSTRAINT users_foreign_key_# FOREIGN KEY (boss) REFERENCES teams (Id)");
    }

    @Test
    void aForeignKeyToATableWithNoKeyIsRefusedBeforeAnyWrite() {
        assertThatThrownBy(() -> new Scene().gives(COLUMNS).apply(users(foreignKey("boss", "teams", "id"))))
                .isInstanceOf(BadInput.class)
                .hasMessageContaining("needs a primary key or unique constraint on the columns of main.shop.teams");
    }

    @Test
    void relyOnAKeyThatDbtMadeIsReadBack() {
        ModelDefinition model = users(with(primaryKey("id"), "expression", "NOT ENFORCED RELY"));
        Scene scene = new Scene().unmarked(model, COLUMNS, DBTS_KEY, new NotNull("id"));

        scene.answering(
                Actions.SHOW, List.of(List.of("CREATE TABLE u (Id INT, CONSTRAINT users_pk PRIMARY KEY (Id) RELY)")));
        assertThat(scene.apply(model).getOutcome()).isEqualTo(Outcome.ADOPTED);
        scene.answering(
                Actions.SHOW, List.of(List.of("CREATE TABLE u (CONSTRAINT users_pk PRIMARY KEY (Id), rely INT)")));
        assertThat(scene.apply(model).getReason()).isEqualTo("primary key changed");
    }

    @Test
    void onlyWhatLockstepAppliedIsRemoved() {
        ModelDefinition before = Models.table("main.shop.users", "q")
                .config("databricks_tags", Map.of("ours", "1"))
                .config("tblproperties", Map.of("ours", "1", "delta.columnMapping.mode", "name"))
                .config("grants", Map.of("select", List.of("ours")))
                .config("constraints", List.of(check("id > 0")))
                .config("liquid_clustered_by", "id")
                .build();
        Scene scene = new Scene()
                .deployed(
                        before,
                        COLUMNS,
                        new Tag("", "theirs", ""),
                        new Property("theirs", "1"),
                        new Grant("SELECT", "theirs"),
                        new Check("theirs", "id < 9"),
                        new NotNull("boss"));

        assertThat(sql(scene.apply(users())))
                .containsExactly(
                        "REVOKE SELECT ON TABLE users FROM ours",
                        "ALTER TABLE users DROP CONSTRAINT IF EXISTS users_check",
                        "ALTER TABLE users CLUSTER BY NONE",
                        "ALTER TABLE users UNSET TBLPROPERTIES IF EXISTS ('ours')",
                        "ALTER TABLE users UNSET TAGS ('ours')",
                        "<DONE>");
    }

    @Test
    void ownershipIsWrittenFirstAndTagsShareAStatement() {
        ModelDefinition model = Models.table("main.shop.users", "q")
                .config("databricks_tags", Map.of("a", "it's", "b", "c:\\"))
                .config("grants", Map.of("select", "we`ird; group"))
                .build();

        Plan plan = new Scene().deployed(users(), COLUMNS).apply(model);

        assertThat(sql(plan).subList(0, 2))
                .containsExactly("<DONE>", "ALTER TABLE users SET TAGS ('a' = 'it\\'s', 'b' = 'c:\\\\')");
        assertThat(plan.getSteps().get(2).getSql())
                .isEqualTo("GRANT SELECT ON TABLE `main`.`shop`.`users` TO `we``ird; group`");
        assertThat(plan.getSteps()).hasSize(3);
        assertThat(plan.getBuild()).isEqualTo("old");
    }

    @Test
    void chosenNamesAreStableAndDifferBetweenTablesThatLookAlike() {
        Key key = new Key(true, "", List.of("id"), KeyOptions.NONE);

        assertThat(key.nameOn(Models.relation("main.shop.a-b")))
                .isEqualTo(key.nameOn(Models.relation("main.shop.a-b")))
                .isNotEqualTo(key.nameOn(Models.relation("main.shop.a_b")));
        assertThat(key.nameOn(Models.relation("main.shop." + "x".repeat(255)))).hasSizeLessThan(256);
    }

    @Test
    void pruningDropsTheRelationAndSaysWhichKeysGoWithIt() {
        Plan plan = new DatabricksPlanner().drop(users().getRelation(), referredTo(users(primaryKey("id"))));

        assertThat(sql(plan)).containsExactly("DROP TABLE IF EXISTS users");
        assertThat(plan.getNotes()).containsExactly("the foreign key user_id of main.crm.leads goes with it");
    }
}
