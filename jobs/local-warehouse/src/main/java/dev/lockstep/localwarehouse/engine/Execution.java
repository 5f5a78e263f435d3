package dev.lockstep.localwarehouse.engine;

import dev.lockstep.localwarehouse.catalog.Catalog;
import dev.lockstep.localwarehouse.catalog.Commit;
import dev.lockstep.localwarehouse.catalog.Principal;
import dev.lockstep.localwarehouse.catalog.Relation;
import dev.lockstep.localwarehouse.sql.Result;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** One run of one statement. It belongs to one thread; only {@link #cancel} comes from another. */
public final class Execution implements AutoCloseable {
    public final String id = UUID.randomUUID().toString();
    public final Catalog catalog;
    public final Storage storage;
    public final Session session;
    public final Principal principal;

    private final Engine engine;
    private final CountDownLatch cancelled = new CountDownLatch(1);
    private final List<String> sparkViews = new ArrayList<>();

    public Execution(Catalog catalog, Engine engine, Storage storage, Session session, Principal principal) {
        this.catalog = catalog;
        this.engine = engine;
        this.storage = storage;
        this.session = session;
        this.principal = principal;
    }

    public SparkSession spark() {
        return engine.session(session, id);
    }

    /** Translates from the session's names, with the principal's rights. */
    public Expansion expansion() {
        return new Expansion(this, session.catalog, session.schema, principal);
    }

    /** Takes SQL that is already translated, as {@link #run} does. */
    public StructType shape(String query) {
        return spark().sql(query).schema();
    }

    public Result run(String sql) {
        Dataset<Row> rows = spark().sql(sql);
        return new Result(rows.schema(), rows.collectAsList());
    }

    /** Runs a statement that declares, sets or drops a session variable. */
    public void changeVariable(String sql) {
        if (session.ownSpark == null) {
            session.ownSpark = spark().newSession();
        }
        run(expansion().change(sql, ""));
    }

    public long count(String query) {
        return run("SELECT count(*) FROM (" + query + ")").rows().get(0).getLong(0);
    }

    /** Makes rows from the catalog readable by Spark until the statement ends, and returns their name. */
    String lend(Result result) {
        return lend(spark().createDataFrame(result.rows(), result.schema()));
    }

    String lend(Dataset<Row> rows) {
        String name = "lent_" + id.replace("-", "") + "_" + sparkViews.size();
        rows.createOrReplaceTempView(name);
        sparkViews.add(name);
        return name;
    }

    boolean hasLent(String name) {
        return sparkViews.contains(name);
    }

    /** Stores a relation, with a new version in its history if it is a table. */
    public void commit(Relation draft, String operation, Commit.Effect effect, Commit.Details details) {
        draft.altered = System.currentTimeMillis();
        if (draft.view == null) {
            draft.history.add(new Commit(draft.altered, principal.name(), id, operation, effect, details, draft.rows));
        }
        catalog.relations.put(draft);
    }

    public void commit(Relation draft, String operation) {
        commit(draft, operation, Commit.Effect.METADATA, Commit.Details.NONE);
    }

    /** Waits, unless the statement is cancelled. */
    public void pause(Duration time) throws InterruptedException {
        if (cancelled.await(time.toNanos(), TimeUnit.NANOSECONDS)) {
            throw new CancellationException();
        }
    }

    public void cancel() {
        cancelled.countDown();
        engine.cancel(id);
    }

    public boolean isCancelled() {
        return cancelled.getCount() == 0;
    }

    @Override
    public void close() {
        sparkViews.forEach(name -> spark().sessionState().catalog().dropTempView(name));
    }
}
