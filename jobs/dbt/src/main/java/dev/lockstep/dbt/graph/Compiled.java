package dev.lockstep.dbt.graph;

import java.util.List;

/**
 * What each way of reading a project comes to. Secrets in it are placeholders.
 *
 * @param resources all that is enabled, whoever builds it
 */
public record Compiled(
        String name,
        List<Resource> resources,
        List<Model> models,
        List<Check> checks,
        List<String> onRunStart,
        List<String> onRunEnd,
        List<String> notes) {}
