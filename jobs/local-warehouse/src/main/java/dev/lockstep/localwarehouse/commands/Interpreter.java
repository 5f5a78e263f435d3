package dev.lockstep.localwarehouse.commands;

import dev.lockstep.localwarehouse.engine.Execution;
import dev.lockstep.localwarehouse.faults.Fault;
import dev.lockstep.localwarehouse.faults.Faults;
import dev.lockstep.localwarehouse.sql.Cursor;
import dev.lockstep.localwarehouse.sql.Name;
import dev.lockstep.localwarehouse.sql.Result;
import dev.lockstep.localwarehouse.sql.SqlError;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Runs statements. Those that change one object take turns; readers never wait. */
public final class Interpreter {
    private static final String[] WRITES = {
        "INSERT INTO", "INSERT OVERWRITE", "INSERT WITH", "MERGE INTO", "MERGE WITH", "DELETE FROM"
    };

    private final Faults faults;
    private final Map<Name, Lock> locks = new ConcurrentHashMap<>();

    public Interpreter(Faults faults) {
        this.faults = faults;
    }

    public Result run(Execution execution, String sql) throws InterruptedException {
        Command command = read(execution, new Cursor(sql));
        Name target = command.target();
        if (target == null) {
            faults.strike(execution, sql, execution.session.resolve(List.of("unknown")));
            return faults.take(Fault.EMPTY_ANSWER, sql)
                    ? Result.NONE
                    : command.body().get();
        }
        if (!command.ddl()) {
            return runLocked(execution, sql, command, target);
        }
        try {
            faults.enterDdl(target);
            return runLocked(execution, sql, command, target);
        } finally {
            faults.leaveDdl(target);
        }
    }

    private Result runLocked(Execution execution, String sql, Command command, Name target)
            throws InterruptedException {
        faults.strike(execution, sql, target);
        Lock lock = locks.computeIfAbsent(target, name -> new ReentrantLock());
        while (!lock.tryLock(100, TimeUnit.MILLISECONDS)) {
            execution.pause(Duration.ZERO);
        }
        try {
            return command.body().get();
        } finally {
            lock.unlock();
        }
    }

    private static Command read(Execution execution, Cursor sql) {
        String with = sql.at("WITH") ? sql.until(() -> sql.at(WRITES)) : "";
        if (sql.at(WRITES) || sql.at("UPDATE", "TRUNCATE TABLE", "OPTIMIZE")) {
            return Writes.read(execution, sql, with);
        }
        sql.rewind(0);
        if (sql.atQuery()) {
            return Command.reading(() -> execution.run(execution.expansion().query(sql.statement())));
        }
        if (sql.at("CREATE")) {
            return create(execution, sql);
        }
        if (sql.accept("ALTER TABLE")) {
            return Alter.read(execution, sql, false);
        }
        if (sql.accept("ALTER VIEW")) {
            return Alter.read(execution, sql, true);
        }
        if (sql.accept("COMMENT ON")) {
            return Annotations.comment(execution, sql);
        }
        if (sql.at("SET TAG ON", "UNSET TAG ON")) {
            return Annotations.tag(execution, sql);
        }
        if (sql.at("GRANT", "REVOKE")) {
            return Grants.read(execution, sql);
        }
        if (sql.at("USE", "SET", "RESET", "DECLARE", "DROP TEMPORARY VARIABLE")) {
            return Command.reading(() -> Settings.run(execution, sql));
        }
        if (sql.accept("DROP")) {
            return Drop.read(execution, sql);
        }
        if (sql.accept("DESCRIBE", "DESC")) {
            return Command.reading(() -> Describe.run(execution, sql));
        }
        if (sql.accept("SHOW")) {
            return Command.reading(() -> Show.run(execution, sql));
        }
        if (sql.accept("ANALYZE TABLE", "VACUUM", "REFRESH TABLE", "REPAIR TABLE")) {
            Name table = execution.session.resolve(sql.parts());
            return Command.other(() -> execution.catalog.relation(table).requireTable("maintenance"));
        }
        if (sql.at("BEGIN", "RESTORE", "COPY INTO", "EXPLAIN", "EXECUTE IMMEDIATE", "ALTER")) {
            throw SqlError.notEmulated("this kind of " + sql.next().text() + " statement");
        }
        throw sql.unexpected();
    }

    private static Command create(Execution execution, Cursor sql) {
        sql.expect("CREATE");
        boolean replace = sql.accept("OR REPLACE");
        if (sql.accept("TABLE")) {
            return CreateTable.read(execution, sql, replace);
        }
        if (sql.at("VIEW", "TEMPORARY VIEW", "TEMP VIEW")) {
            return Views.create(execution, sql, replace);
        }
        if (sql.accept("FUNCTION")) {
            return Functions.create(execution, sql, replace);
        }
        if (!replace && sql.at("CATALOG", "SCHEMA", "DATABASE")) {
            return Command.other(() -> Namespaces.create(execution, sql));
        }
        if (sql.at("MATERIALIZED VIEW", "STREAMING TABLE", "OR REFRESH")) {
            throw SqlError.notEmulated("materialized views or streaming tables");
        }
        throw sql.unexpected();
    }
}
