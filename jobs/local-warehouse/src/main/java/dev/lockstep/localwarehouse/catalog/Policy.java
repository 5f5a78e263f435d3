package dev.lockstep.localwarehouse.catalog;

import dev.lockstep.localwarehouse.sql.Name;
import java.util.List;

/** A row filter and its columns, or a mask and the columns that it uses beside the masked one. */
public record Policy(Name function, List<String> columns) {}
