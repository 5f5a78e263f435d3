package dev.lockstep.localwarehouse.sql;

import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** What a statement returns. */
public record Result(StructType schema, List<Row> rows) {
    public static final Result NONE = new Result(new StructType(), List.of());

    /** Takes the columns as in a column list: {@code a STRING, b BIGINT}. */
    public static Result of(String columns, List<Row> rows) {
        return new Result(StructType.fromDDL(columns), rows);
    }

    public static Row row(@Nullable Object... values) {
        return RowFactory.create(values);
    }
}
