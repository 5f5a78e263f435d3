package dev.lockstep.clickhouse.session;

import dev.lockstep.clickhouse.catalog.Action;
import dev.lockstep.clickhouse.sql.Code;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.core.warehouse.WarehouseException.Kind;
import dev.lockstep.events.RelationName;
import java.util.List;

/** Waits for refreshable views, and works around their refreshes. */
record Refreshes(Server server, Sending sending) {
    /** SYSTEM WAIT VIEW also returns when nothing ran, and a refresh that is asked for twice runs twice. */
    void refresh(String script) throws WarehouseException {
        RelationName view = Sending.relation(sending.argument(Action.TABLE));
        if (sending.step().getWrites()) {
            sending.writeAll(script);
        }
        boolean asked = false;
        for (int looks = 0; ; looks++) {
            sending.read("SYSTEM WAIT VIEW " + Sql.relation(view));
            List<List<String>> state = server.rows(
                    "SELECT status, last_success_time IS NOT NULL, exception FROM system.view_refreshes WHERE "
                            + Sql.about(view, "view"));
            String status = state.isEmpty() ? "Disabled" : state.get(0).get(0);
            if (status.equals("Disabled")) {
                throw new WarehouseException(
                        Kind.REJECTED, Names.of(view) + " is stopped; start it with SYSTEM START VIEW");
            }
            if (!state.get(0).get(2).isEmpty()) {
                throw new WarehouseException(
                        Kind.REJECTED, server.failures().describe(state.get(0).get(2), script));
            }
            if (state.get(0).get(1).equals("1")) {
                return;
            }
            if (!asked && looks > 0 && status.matches("Scheduled|.*Dependencies")) {
                sending.write("SYSTEM REFRESH VIEW " + Sql.relation(view));
                asked = true;
            }
            sending.pause();
        }
    }

    /** A refresh swaps in a table made from the definition that it started with, and so undoes an ALTER or a swap. */
    void between(String statement) throws WarehouseException {
        RelationName view = Sending.relation(sending.argument(Action.REFRESHER));
        RelationName table = sending.step().getRelation();
        if (statement.startsWith("EXCHANGE")) {
            String comment =
                    stored("comment", Code.of(statement).relation(2, "").orElseThrow());
            writeWhileIdle(view, statement);
            if (!comment.equals(stored("comment", table))) {
                throw new WarehouseException(Kind.STALE, "a refresh of " + Names.of(view) + " undid the swap");
            }
            return;
        }
        String before;
        do {
            awaitIdle(view);
            before = stored("uuid", table);
            writeWhileIdle(view, statement);
        } while (!view.equals(table) && !before.equals(stored("uuid", table)));
    }

    private void writeWhileIdle(RelationName view, String statement) throws WarehouseException {
        awaitIdle(view);
        sending.write(statement);
        awaitIdle(view);
    }

    private String stored(String column, RelationName name) throws WarehouseException {
        return server.value("SELECT " + column + " FROM system.tables WHERE " + Sql.about(name, "name"));
    }

    private void awaitIdle(RelationName view) throws WarehouseException {
        while (server.value("SELECT status FROM system.view_refreshes WHERE " + Sql.about(view, "view"))
                .startsWith("Running")) {
            sending.pause();
        }
    }
}
