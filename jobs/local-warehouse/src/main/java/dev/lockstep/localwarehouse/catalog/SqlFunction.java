package dev.lockstep.localwarehouse.catalog;

import dev.lockstep.localwarehouse.sql.Name;
import java.util.List;
import org.apache.spark.sql.types.DataType;

/** A scalar SQL function. */
public record SqlFunction(Name name, String owner, List<Column> parameters, DataType returns, Body body) {}
